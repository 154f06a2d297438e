import type { Data, Description, Evaluation } from "../data";
import { counted, percent, twinsText } from "../format";
import { Notices } from "../parts/Notices";
import { Intro } from "../parts/Section";
import { Controls } from "./Controls";
import { Mistakes } from "./Mistakes";

const methodText = ({ method, training_images: training, judged_images: judged }: Evaluation) =>
  method === "held-out"
    ? `The marks were chosen on ${counted(training, "image")}, then tested once on ${counted(judged, "other")}.`
    : `Images were few, so the whole search was repeated, each time testing on images that it had not seen: ${counted(judged, "image")} in all (cross-validation).`;

export function AccuracyView({ part, data }: { part: Description; data: Data }) {
  const { evaluation } = part;
  const leaks = `${twinsText(data.leaks.length)}, which may flatter these figures.`;
  return (
    <>
      <Intro
        title={`The marks get ${percent(evaluation.accuracy.value)} right`}
        lead={`Each image is given the class whose marks it matches best. ${methodText(evaluation)}`}
      />
      <Notices warnings={evaluation.warnings} notes={data.leaks.length > 0 ? [leaks] : []} />
      <Controls evaluation={evaluation} />
      <Mistakes part={part} />
    </>
  );
}
