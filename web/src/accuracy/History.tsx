import type { Description } from "../data";
import { classCount, percent, whole } from "../format";
import { Disclosure } from "../parts/Disclosure";
import { Section } from "../parts/Section";
import { Table } from "../parts/Table";

const without = (texts: string[], others: string[]) => texts.filter((text) => !others.includes(text));

/** The classes whose marks changed in a round, counting from 0. */
function changesIn({ classes, history }: Description, round: number) {
  const changes = classes.map(({ name }, label) => {
    const before = history[round - 1]?.marks[label] ?? [];
    const after = history[round]?.marks[label] ?? [];
    return { name, gained: without(after, before), lost: without(before, after) };
  });
  return changes.filter(({ gained, lost }) => gained.length + lost.length > 0);
}

function Round({ part, round }: { part: Description; round: number }) {
  const changes = changesIn(part, round);
  if (changes.length === 0) return null;
  return (
    <Disclosure
      title={`Round ${round + 1} ${round === 0 ? "chose" : "changed"} the marks of ${classCount(changes.length)}`}
    >
      <Table
        label={`Changes in round ${round + 1}`}
        columns={["Class", "Gained", "Lost"]}
        rows={changes.map(({ name, gained, lost }) => [name, gained.join("; "), lost.join("; ")])}
      />
    </Disclosure>
  );
}

export function History({ part }: { part: Description }) {
  return (
    <Section
      title="How the marks evolved"
      lead="Each round after the first tries variations on the promising phrases. These figures are from the images that the search learned from, so they tend to run higher than the test’s."
    >
      <div class="card">
        <Table
          label="Rounds of the search"
          columns={[
            "Round",
            "Phrases tried so far",
            "Marks kept",
            "Training accuracy",
            "Loss (lower is better)",
          ]}
          rows={part.history.map((generation, round) => [
            round + 1,
            whole(generation.phrases_tried),
            whole(generation.marks.flat().length),
            percent(generation.training_accuracy),
            generation.loss.toFixed(3),
          ])}
        />
      </div>
      <div class="rows">
        {part.history.map((_, round) => (
          <Round key={round} part={part} round={round} />
        ))}
      </div>
    </Section>
  );
}
