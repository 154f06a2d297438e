import type { Description, MarkedClass } from "../data";
import { counted, sum, whole } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Search } from "../parts/Search";
import { Intro } from "../parts/Section";
import { MarkRow } from "./MarkRow";

function Marks({ marks }: Pick<MarkedClass, "marks">) {
  if (marks.length === 0) return <p class="quiet">No phrase fits this class.</p>;
  const totalWeight = sum(marks.map((mark) => mark.weight));
  return (
    <div class="marks">
      <div class="mark-columns" aria-hidden="true">
        <span>Field mark</span>
        <span>Weight</span>
        <span>Fits here, elsewhere</span>
      </div>
      {marks.map((mark) => (
        <MarkRow key={mark.text} mark={mark} totalWeight={totalWeight} />
      ))}
    </div>
  );
}

function GuideCard({ entry }: { entry: MarkedClass }) {
  const score =
    entry.judged_images > 0
      ? `${whole(entry.right_images)} of ${whole(entry.judged_images)} right in the test`
      : "none tested";
  return (
    <ClassCard
      name={entry.name}
      heading="h2"
      subtitle={`Seen as ${entry.subject} · ${counted(entry.images, "image")} · ${score}`}
    >
      <Pictures hashes={entry.examples} of={`Typical images of ${entry.name}`} columns={6} />
      <Marks marks={entry.marks} />
    </ClassCard>
  );
}

const textsOf = (entry: MarkedClass) => [entry.name, ...entry.marks.map((mark) => mark.text)];

export function Guide({ part }: { part: Description }) {
  return (
    <>
      <Intro
        title="Field guide"
        lead={
          <>
            A field mark is a phrase that helps to tell a class from the rest. Its <b>weight</b> is how much
            it counts among that class’s marks. The two bars show how often it <b>fits</b> better than its
            alternatives: in this class (above), and in the others (below). A model judged that, and it can
            err, so open a mark to check it against the pictures.
          </>
        }
      />
      <Notices warnings={part.evaluation.warnings} notes={part.notes} />
      <Search items={part.classes} label="Find a class or phrase" textsOf={textsOf}>
        {(found) => (
          <Paged items={found} step={24} nameOf={(entry) => entry.name}>
            {(shown) => (
              <div class="card-grid">
                {shown.map((entry) => (
                  <GuideCard key={entry.name} entry={entry} />
                ))}
              </div>
            )}
          </Paged>
        )}
      </Search>
    </>
  );
}
