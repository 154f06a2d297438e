import type { Confusion, Description } from "../data";
import { counted } from "../format";
import { Contest, explanationOf, reasonsCaption, Verdict } from "../image/Reasons";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";

export const cellTitle = ({ label, predicted }: Confusion) =>
  label === predicted ? `${label} taken for itself` : `${label} taken for ${predicted}`;

/** The images of one cell of the confusion matrix, each with why it landed there. */
export function MixUp({ cell, part }: { cell: Confusion; part: Description }) {
  const explained = cell.examples.flatMap((hash) => explanationOf(part.reasons, hash, cell.label) ?? []);
  const unexplained = cell.examples.filter((hash) => !explained.some((entry) => entry.hash === hash));
  const isRight = cell.label === cell.predicted;
  const typical = isRight
    ? []
    : (part.classes.find((entry) => entry.name === cell.predicted)?.examples ?? []);
  return (
    <div class="card mix-up">
      <header>
        <div>
          <h3>{cellTitle(cell)}</h3>
          <p class="quiet">
            {counted(cell.images, "test image")}
            {cell.examples.length < cell.images && `, of which the report lists ${cell.examples.length}`}
          </p>
        </div>
        <Pictures
          hashes={typical}
          of={`Typical ${cell.predicted}`}
          caption={`Typical ${cell.predicted}`}
          columns={4}
        />
      </header>
      <Paged items={explained} step={4}>
        {(shown) => (
          <ul class="explained-images">
            {shown.map((entry, index) => (
              <li key={index}>
                <Pictures hashes={[entry.hash]} of={cellTitle(cell)} columns={1} />
                <div>
                  <Verdict explanation={entry} />
                  {entry.rivals.map((rival) => (
                    <Contest key={rival.name} predicted={entry.predicted} rival={rival} />
                  ))}
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
      <Pictures hashes={unexplained} of={cellTitle(cell)} columns={6} rows={2} />
      {explained.length > 0 && <p class="caption">{reasonsCaption}</p>}
    </div>
  );
}
