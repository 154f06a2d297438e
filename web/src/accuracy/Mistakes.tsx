import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Confusion, Description } from "../data";
import { counted, sum, whole } from "../format";
import { Paged } from "../parts/Paged";
import { Search } from "../parts/Search";
import { Section } from "../parts/Section";
import { mistakes } from "../queries";
import { type CellChoice, Matrix } from "./Matrix";
import { MixUp } from "./MixUp";

function Commonest({ cells, chosen, choose }: CellChoice & { cells: Confusion[] }) {
  const entry = (cell: Confusion) => (
    <li key={cells.indexOf(cell)}>
      <button aria-pressed={cell === chosen} onClick={() => choose(cell)}>
        <span>
          <b>{cell.label}</b> <span class="quiet">taken for</span> {cell.predicted}
        </span>
        <span>{whole(cell.images)}</span>
      </button>
    </li>
  );
  return (
    <div class="commonest">
      <h3>The commonest first</h3>
      <Search items={cells} label="Find a class" textsOf={(cell) => [cell.label, cell.predicted]}>
        {(found) => (
          <Paged items={found} step={6}>
            {(shown) => <ol>{shown.map(entry)}</ol>}
          </Paged>
        )}
      </Search>
    </div>
  );
}

export function Mistakes({ part }: { part: Description }) {
  const { confusion, judged_images: judged } = part.evaluation;
  const cells = mistakes(part.evaluation);
  const [picked, choose] = useState<Confusion>();
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (picked) panel.current?.querySelector("header")?.scrollIntoView({ block: "nearest" });
  }, [picked]);
  const chosen = picked ?? cells[0] ?? confusion[0];
  if (!chosen) return null;
  const count =
    cells.length > 0
      ? `${whole(sum(cells.map((cell) => cell.images)))} of ${counted(judged, "test image")} went to another class.`
      : "Every test image was given its own class.";
  return (
    <Section
      title="Mistakes"
      lead={`${count} Each row is a label, and each column the class that the marks gave. Choose a cell to see its images.`}
    >
      <div class="card confusions">
        <Matrix part={part} chosen={chosen} choose={choose} />
        {cells.length > 0 && <Commonest cells={cells} chosen={chosen} choose={choose} />}
      </div>
      <div ref={panel} aria-live="polite">
        <MixUp key={confusion.indexOf(chosen)} cell={chosen} part={part} />
      </div>
    </Section>
  );
}
