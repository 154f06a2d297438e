import { useState } from "preact/hooks";
import type { Confusion, Description, Hash } from "../data";
import { counted, sum, whole } from "../format";
import { Disclosure } from "../parts/Disclosure";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Search } from "../parts/Search";
import { Section } from "../parts/Section";
import { mistakes } from "../queries";
import { Matrix } from "./Matrix";

function MistakeTitle({ cell }: { cell: Confusion }) {
  return (
    <span>
      <b>{cell.label}</b> taken for <b>{cell.predicted}</b>{" "}
      <span class="quiet unbroken">· {counted(cell.images, "image")}</span>
    </span>
  );
}

function MistakePictures({ cell, typical }: { cell: Confusion; typical: Hash[] }) {
  const side = (hashes: Hash[], title: string) => (
    <Pictures hashes={hashes} of={title} caption={title} columns={4} />
  );
  return (
    <div class="mistake">
      {side(cell.examples, `Mistaken ${cell.label}`)}
      {side(typical, `Typical ${cell.predicted}`)}
    </div>
  );
}

export function Mistakes({ part }: { part: Description }) {
  const cells = mistakes(part.evaluation);
  const [chosen, choose] = useState(cells[0]);
  if (!chosen) return <Section title="Mistakes" lead="Every test image was given its own class." />;
  const pictures = (cell: Confusion) => (
    <MistakePictures
      cell={cell}
      typical={part.classes.find((entry) => entry.name === cell.predicted)?.examples ?? []}
    />
  );
  return (
    <Section
      title="Mistakes"
      lead={`${whole(sum(cells.map((cell) => cell.images)))} of ${counted(part.evaluation.judged_images, "test image")} went to another class. Each row is a label, and each column the class that the marks gave. Choose an orange cell to see its images.`}
    >
      <div class="card confusions">
        <Matrix part={part} chosen={chosen} choose={choose} />
        <div aria-live="polite">
          <p>
            <MistakeTitle cell={chosen} />
          </p>
          {pictures(chosen)}
        </div>
      </div>
      <h3>Every mix-up, the commonest first</h3>
      <Search items={cells} label="Find a class" textsOf={(cell) => [cell.label, cell.predicted]}>
        {(found) => (
          <Paged items={found} step={8}>
            {(shown) => (
              <div class="rows">
                {shown.map((cell) => (
                  <Disclosure key={cells.indexOf(cell)} title={<MistakeTitle cell={cell} />}>
                    {pictures(cell)}
                  </Disclosure>
                ))}
              </div>
            )}
          </Paged>
        )}
      </Search>
    </Section>
  );
}
