// The two answers at a glance, with no axis to read.

import type { Evaluation, Subclasses, Verdict } from "../data";
import { percent } from "../format";
import { Range } from "../parts/Range";
import { withVerdict } from "../queries";

export function AccuracyGauge({ evaluation: { accuracy, chance } }: { evaluation: Evaluation }) {
  return (
    <div class="gauge">
      <Range estimate={accuracy} chance={chance} />
      <p class="key" aria-hidden="true">
        <span>
          <i class="splits" /> {percent(accuracy.value)} right
        </span>
        <span>
          <i class="dotted" /> {percent(chance)} by guessing
        </span>
      </p>
    </div>
  );
}

const verdictWords: [Verdict, string][] = [
  ["splits", "split"],
  ["unsure", "unsure"],
  ["no_evidence", "no sign"],
  ["too_few", "too small"],
];

/** A block for each class. It only repeats the sentences beside it. */
export function VerdictGauge({ part }: { part: Subclasses }) {
  const kinds = verdictWords
    .map(([verdict, word]) => ({ verdict, word, classes: withVerdict(part, verdict) }))
    .filter(({ classes }) => classes.length > 0);
  return (
    <div class="gauge" aria-hidden="true">
      <div class={part.classes.length > 60 ? "blocks joined" : "blocks"}>
        {kinds.flatMap(({ verdict, classes }) =>
          classes.map(({ name }) => <i key={name} class={verdict} title={name} />),
        )}
      </div>
      <p class="key">
        {kinds.map(({ verdict, word, classes }) => (
          <span key={verdict}>
            <i class={verdict} /> {classes.length} {word}
          </span>
        ))}
      </p>
    </div>
  );
}
