import type { Description, MarkedClass } from "../data";
import { counted, sum, whole } from "../format";
import { usePictureSource } from "../page";
import { ClassCard } from "../parts/ClassCard";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Search } from "../parts/Search";
import { Intro } from "../parts/Section";
import { marksWarnings } from "../queries";
import { linkTo } from "../route";
import { MarkRow } from "./MarkRow";

function Marks({ marks }: Pick<MarkedClass, "marks">) {
  const sourceOf = usePictureSource();
  if (marks.length === 0) return <p class="quiet">No phrase fits this class.</p>;
  const totalWeight = sum(marks.map((mark) => mark.weight));
  const hasPictures = marks.some((mark) => mark.strongest.some(sourceOf));
  return (
    <div class="marks">
      <div class="mark-row mark-columns" aria-hidden="true">
        <div class="mark">
          <span>Field mark</span>
          <span>Weight</span>
          <span>{marks.some((mark) => mark.support !== null) && "Fits here, elsewhere"}</span>
        </div>
        {hasPictures && <span>Strongest in this class</span>}
        {hasPictures && <span>Weakest</span>}
      </div>
      {marks.map((mark, index) => (
        <MarkRow key={index} mark={mark} totalWeight={totalWeight} />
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
      aside={<a href={linkTo("pair", entry.name)}>Compare with another class</a>}
    >
      <div class="portraits">
        <Pictures hashes={entry.examples} of={`Typical ${entry.name}`} columns={6} />
      </div>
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
            it counts among that class’s marks.{" "}
            {part.search?.truth_rules !== false && (
              <>
                The two bars show how often it <b>fits</b> better than its alternatives: in this class
                (above), and in the others (below).{" "}
              </>
            )}
            A model judged that, and it can err, so check each mark against its pictures.
          </>
        }
      />
      <Notices warnings={marksWarnings(part)} notes={part.notes} />
      <Search items={part.classes} label="Find a class or phrase" textsOf={textsOf}>
        {(found) => (
          <Paged items={found} step={12} nameOf={(entry) => entry.name}>
            {(shown) => shown.map((entry) => <GuideCard key={entry.name} entry={entry} />)}
          </Paged>
        )}
      </Search>
    </>
  );
}
