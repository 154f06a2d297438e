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
  return (
    <div class="evidence">
      <div class="sides">
        <Pictures
          hashes={mark.strongest}
          of={`Most like ${mark.text}`}
          columns={3}
          caption="Strongest in this class"
        />
        <Pictures
          hashes={mark.weakest}
          of={`Least like ${mark.text}`}
          columns={3}
          caption="Weakest in this class"
        />
      </div>
      {mark.kind === "context" && <p>This describes the photo. It is not a feature of the subject.</p>}
      <dl class="terms">
        <dt>Fit</dt>
        <dd>
          It beats the alternatives{mark.slot && ` for “${mark.slot}”`} in {percent(mark.support)} of this
          class’s images, and in {percent(mark.support_elsewhere)} elsewhere.
        </dd>
        <dt>Separation</dt>
        <dd>{separationText(mark.separation)}</dd>
        <dt>Stability</dt>
        <dd>It still fits in {percent(mark.stability)} of random redraws of this class’s images.</dd>
        <dt>Weight</dt>
        <dd>{mark.weight.toFixed(1)} in the classifier.</dd>
      </dl>
    </div>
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
      <span>
        <span class="unseen">fits here and elsewhere </span>
        <Meter share={mark.support} />
        <Meter share={mark.support_elsewhere} pale />
      </span>
    </span>
  );
  return (
    <Disclosure title={title}>
      <Evidence mark={mark} />
    </Disclosure>
  );
}
