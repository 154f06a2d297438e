import type { ComponentChildren } from "preact";
import { About } from "./about/About";
import { AccuracyView } from "./accuracy/AccuracyView";
import { Audit } from "./audit/Audit";
import { BridgeView } from "./bridge/BridgeView";
import { CompareView } from "./compare/CompareView";
import type { Description, Report } from "./data";
import { DecisionsView } from "./decide/DecisionsView";
import { Evolution } from "./evolution/Evolution";
import { Guide } from "./guide/Guide";
import { PairView } from "./guide/PairView";
import { Labels } from "./labels/Labels";
import type { ViewName } from "./route";
import { PaperView } from "./subclasses/PaperView";
import { SubclassView } from "./subclasses/SubclassView";
import { Summary } from "./summary/Summary";

export interface View {
  /** Stands in the address, as in #view=guide. */
  name: string;
  title: string;
  content: ComponentChildren;
}

/** Views under one heading of the menu. */
export interface Chapter {
  heading: string;
  views: View[];
}

/** No view where the run lacks the part that it would show. */
const view = (name: ViewName, title: string, content: ComponentChildren): View[] =>
  content ? [{ name, title, content }] : [];

const marksViews = (part: Description, { result }: Report) => [
  ...view("guide", "Field guide", <Guide part={part} />),
  ...view("pair", "Two classes", part.classes.length > 1 && <PairView part={part} />),
  ...view("accuracy", "Accuracy", <AccuracyView part={part} data={result.data} />),
  ...view("audit", "Bias audit", <Audit findings={part.context} />),
  ...view("evolution", "Evolution", part.history.length > 0 && <Evolution part={part} />),
];

/** The views that a run has something for, the first screen first. */
export function chaptersOf(report: Report, live: View[]): Chapter[] {
  const { result } = report;
  const { describe, subclasses, compare, bridge, data } = result;
  const hasLabels = subclasses !== undefined || data.leaks.length > 0;
  const canDecide = (describe ?? subclasses) !== undefined && report.images.hash.length > 0;
  const bridgeView = bridge && <BridgeView part={bridge} />;
  const onlyBridge = bridge && !(describe ?? subclasses ?? compare);
  const chapters = [
    {
      heading: "",
      views: view("summary", "Summary", onlyBridge ? bridgeView : <Summary result={result} />),
    },
    {
      heading: "Telling classes apart",
      views: [
        ...(describe ? marksViews(describe, report) : []),
        ...view("compare", "Other methods", compare && <CompareView part={compare} />),
      ],
    },
    {
      heading: "Checking the labels",
      views: [
        ...view("subclasses", "Subclasses", subclasses && <SubclassView part={subclasses} />),
        ...view("clusters", "Cluster sizes", subclasses?.paper && <PaperView paper={subclasses.paper} />),
        ...view("bridge", "Merged pairs", !onlyBridge && bridgeView),
        ...view("labels", "Images to check", hasLabels && <Labels result={result} />),
        ...view("decisions", "Your decisions", canDecide && <DecisionsView readable={!!report.decisions} />),
      ],
    },
    { heading: "Live", views: live },
    { heading: "", views: view("about", "About this run", <About result={result} />) },
  ];
  return chapters.filter(({ views }) => views.length > 0);
}
