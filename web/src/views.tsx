import type { ComponentChildren } from "preact";
import { About } from "./about/About";
import { AccuracyView } from "./accuracy/AccuracyView";
import { Audit } from "./audit/Audit";
import type { Result } from "./data";
import { Guide } from "./guide/Guide";
import { Labels } from "./labels/Labels";
import { SubclassView } from "./subclasses/SubclassView";
import { Summary } from "./summary/Summary";

export interface View {
  /** Stands in the address, as in #view=guide. */
  name: string;
  title: string;
  /** Undefined where the run lacks the part that the view shows. */
  content: ComponentChildren;
}

/** The views that a run has something for, the first screen first. */
export function viewsOf(result: Result): View[] {
  const { describe, subclasses, data } = result;
  const hasLabels = subclasses !== undefined || data.leaks.length > 0;
  const views: View[] = [
    { name: "summary", title: "Summary", content: <Summary result={result} /> },
    { name: "guide", title: "Field guide", content: describe && <Guide part={describe} /> },
    {
      name: "accuracy",
      title: "Accuracy",
      content: describe && <AccuracyView part={describe} data={data} />,
    },
    { name: "audit", title: "Bias audit", content: describe && <Audit findings={describe.context} /> },
    { name: "subclasses", title: "Subclasses", content: subclasses && <SubclassView part={subclasses} /> },
    { name: "labels", title: "Images to check", content: hasLabels ? <Labels result={result} /> : undefined },
    { name: "about", title: "About this run", content: <About result={result} /> },
  ];
  return views.filter((view) => view.content !== undefined);
}
