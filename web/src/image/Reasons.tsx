import type { Explanation, Hash, Rival } from "../data";
import { percent, sum } from "../format";
import { Balance } from "../parts/Balance";

export const reasonsCaption =
  "“Shows” and “lacks” are the model’s reading of the image, against an average one. Longer bars count for more.";

export const explanationOf = (reasons: Explanation[] | undefined, hash: Hash, label?: string) =>
  reasons?.find((entry) => entry.hash === hash && (label === undefined || entry.label === label));

/** What spoke for the class that an image got, and what for one rival. The bars add up to its lead. */
export function Contest({ predicted, rival }: { predicted: string; rival: Rival }) {
  const marks = rival.marks.map(({ text, present, contribution }) => ({
    name: (
      <>
        <span class="quiet">{present ? "shows" : "lacks"}</span> {text}
      </>
    ),
    value: contribution,
  }));
  const rest = {
    name: <span class="quiet">all else</span>,
    value: rival.lead - sum(marks.map(({ value }) => value)),
  };
  return <Balance sides={[rival.name, predicted]} items={[...marks, rest]} />;
}

export function Verdict({ explanation }: { explanation: Explanation }) {
  const { predicted, probability, runner_up_probability: second, rivals } = explanation;
  return (
    <p>
      <b>{predicted}</b> {percent(probability)}
      <span class="quiet">
        , ahead of {rivals[0]?.name} {percent(second)}
      </span>
    </p>
  );
}

export function Reasons({ explanation }: { explanation: Explanation }) {
  return (
    <section class="reasons">
      <h3>What the marks make of it</h3>
      <Verdict explanation={explanation} />
      {explanation.rivals.map((rival) => (
        <Contest key={rival.name} predicted={explanation.predicted} rival={rival} />
      ))}
      <p class="caption">
        {reasonsCaption} {!explanation.tested && "The marks were learned from this image, among others."}
      </p>
    </section>
  );
}
