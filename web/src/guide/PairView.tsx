import { MixUp } from "../accuracy/MixUp";
import type { Description, Mark, MarkedClass } from "../data";
import { Choice } from "../parts/Choice";
import { Meter } from "../parts/Meter";
import { Notices } from "../parts/Notices";
import { PhraseText } from "../parts/Phrases";
import { Pictures } from "../parts/Pictures";
import { Intro, Section } from "../parts/Section";
import { Tag } from "../parts/Tag";
import { marksWarnings, mistakes } from "../queries";
import { useChosenClasses } from "../route";

/** A mark must put the right image first in this many pairs of 100 to count as a help. Chance is 50. */
const leastTelling = 70;

/** What the address leaves open is filled in with the commonest mix-up. */
function pairOf({ classes, evaluation }: Description, asked: string[]) {
  const named = (name: string | undefined) => classes.find((entry) => entry.name === name);
  const cells = mistakes(evaluation);
  const first = named(asked[0]) ?? named(cells[0]?.label) ?? classes[0];
  const confused = cells
    .map(({ label, predicted }) => [label, predicted])
    .find((names) => names.includes(first?.name ?? ""));
  const candidates = [named(asked[1]), ...(confused ?? []).map(named), ...classes];
  return [first, candidates.find((entry) => entry && entry !== first)];
}

function Side({ entry, rival, part }: { entry: MarkedClass; rival: MarkedClass; part: Description }) {
  const telling = (mark: Mark) => mark.against?.[part.classes.indexOf(rival)];
  const helps = (mark: Mark) => {
    const percent = telling(mark);
    return percent === undefined
      ? !rival.marks.some(({ text }) => text === mark.text)
      : percent >= leastTelling;
  };
  const marks = [...entry.marks].sort(
    (a, b) => Number(helps(b)) - Number(helps(a)) || (telling(b) ?? 0) - (telling(a) ?? 0),
  );
  return (
    <article class="card">
      <h2 class="card-title">{entry.name}</h2>
      <Pictures hashes={entry.examples} of={`Typical ${entry.name}`} columns={3} />
      <ul class="telling">
        {marks.map((mark, index) => (
          <li key={index} class={helps(mark) ? undefined : "pale"}>
            <span>
              <PhraseText phrase={mark} />
              {!helps(mark) && <Tag tone="plain">{mark.against ? "little help" : "shared"}</Tag>}
            </span>
            {mark.against && <Meter share={(telling(mark) ?? 0) / 100} />}
          </li>
        ))}
      </ul>
      {!marks.some(helps) && (
        <p class="caption">
          None of its marks sets it well apart from {rival.name}. To seek phrases for just these two, run{" "}
          <code>fieldmark describe</code> with <code>--only</code>.
        </p>
      )}
    </article>
  );
}

export function PairView({ part }: { part: Description }) {
  const [asked, choose] = useChosenClasses("pair");
  const [first, second] = pairOf(part, asked);
  if (!first || !second) return null;
  const names = part.classes.map((entry) => entry.name);
  const pair = [first.name, second.name];
  const cells = mistakes(part.evaluation).filter(
    (cell) => pair.includes(cell.label) && pair.includes(cell.predicted),
  );
  return (
    <>
      <Intro
        title="What tells two classes apart"
        lead={
          part.classes.some(({ marks }) => marks[0]?.against)
            ? "Take one training image of each class. A mark’s bar shows how often the image of its own class matches it better: 50% is chance, and 100% never fails."
            : "Look for the marks that one class has and the other lacks."
        }
      />
      <Notices warnings={marksWarnings(part)} />
      <div class="fields">
        <Choice
          label="This class"
          options={names}
          value={first.name}
          choose={(name) => choose([name, name === second.name ? first.name : second.name])}
        />
        <Choice
          label="Against"
          options={names.filter((name) => name !== first.name)}
          value={second.name}
          choose={(name) => choose([first.name, name])}
        />
      </div>
      <div class="sides stacking">
        <Side entry={first} rival={second} part={part} />
        <Side entry={second} rival={first} part={part} />
      </div>
      <Section
        title="Mix-ups between the two"
        lead={cells.length === 0 && "No test image of one was taken for the other."}
      >
        {cells.map((cell) => (
          <MixUp key={`${cell.label} ${cell.predicted}`} cell={cell} part={part} />
        ))}
      </Section>
    </>
  );
}
