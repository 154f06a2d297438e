import type { Mark } from "../data";
import { percent } from "../format";
import { Disclosure } from "../parts/Disclosure";
import { Meter } from "../parts/Meter";
import { PhraseText } from "../parts/Phrases";
import { Pictures } from "../parts/Pictures";
import { Tag } from "../parts/Tag";

const separationText = (separation: number | null) =>
  separation === null
    ? "Not measured: no image of this class was kept aside from the final search."
    : `An unseen image of this class matches it better than one of another class ${percent(separation)} of the time. Chance is 50%.`;

function Evidence({ mark }: { mark: Mark }) {
  const { support, support_elsewhere: elsewhere, stability } = mark;
  const terms = Object.entries({
    Kind: mark.kind === "context" && "This describes the photo. It is not a feature of the subject.",
    Fit:
      support !== null &&
      `It beats the alternatives${mark.slot && ` for “${mark.slot}”`} in ${percent(support)} of this class’s images, and in ${percent(elsewhere ?? 0)} elsewhere.`,
    Separation: separationText(mark.separation),
    Stability:
      stability !== null &&
      `It still fits in ${percent(stability)} of random redraws of this class’s images.`,
    Weight: `${mark.weight.toFixed(1)} in the classifier.`,
    Source: mark.source === "llm" && "A language model wrote this phrase.",
  }).filter(([, text]) => text);
  return (
    <dl class="terms evidence">
      {terms.flatMap(([term, text]) => [<dt key={term}>{term}</dt>, <dd key={`${term}=`}>{text}</dd>])}
    </dl>
  );
}

export function MarkRow({ mark, totalWeight }: { mark: Mark; totalWeight: number }) {
  const title = (
    <span class="mark">
      <span>
        <PhraseText phrase={mark} />
        {mark.separation !== null && mark.separation <= 0.5 && <Tag tone="plain">no help alone</Tag>}
      </span>
      <span>
        <span class="unseen">weight </span>
        {percent(totalWeight > 0 ? mark.weight / totalWeight : 0)}
      </span>
      {mark.support !== null && (
        <span>
          <span class="unseen">fits here and elsewhere </span>
          <Meter share={mark.support} />
          <Meter share={mark.support_elsewhere ?? 0} pale />
        </span>
      )}
    </span>
  );
  return (
    <div class="mark-row">
      <Disclosure title={title}>
        <Evidence mark={mark} />
      </Disclosure>
      <div class="extreme" data-title="Strongest">
        <Pictures hashes={mark.strongest} of={`Most like ${mark.text}`} columns={3} />
      </div>
      <div class="extreme" data-title="Weakest">
        <Pictures hashes={mark.weakest} of={`Least like ${mark.text}`} columns={3} />
      </div>
    </div>
  );
}
