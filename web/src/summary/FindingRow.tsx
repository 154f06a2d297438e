import { counted } from "../format";
import { Pictures } from "../parts/Pictures";
import { Tag } from "../parts/Tag";
import type { Finding, Side } from "./findings";

const picturesInRow = 8;
const mostSides = 4;

function Sides({ sides }: { sides: Side[] }) {
  const shown = sides.slice(0, mostSides);
  const columns = Math.round(picturesInRow / shown.length);
  return (
    <div>
      <div class={shown.length > 2 ? "sides" : "sides stacking"}>
        {shown.map(({ title, name, hashes }, index) => (
          <div key={index}>
            <Pictures hashes={hashes} of={title} columns={columns} />
            <p class="caption">
              <b>{title}</b> {name}
            </p>
          </div>
        ))}
      </div>
      {sides.length > mostSides && (
        <p class="caption remainder">and {counted(sides.length - mostSides, "smaller group")}</p>
      )}
    </div>
  );
}

export function FindingRow({ finding }: { finding: Finding }) {
  return (
    <li class="card finding">
      <div>
        <Tag tone={finding.tone}>{finding.kind}</Tag>
        <h3>
          <a href={finding.link}>{finding.title}</a>
        </h3>
        {finding.detail && <p class="quiet">{finding.detail}</p>}
        <p>
          <b>Next:</b> {finding.advice}
        </p>
      </div>
      <Sides sides={finding.sides} />
    </li>
  );
}
