import type { ComponentChildren } from "preact";
import type { Group } from "../data";
import { counted, percent } from "../format";
import { PhraseText, Phrases } from "../parts/Phrases";
import { Pictures } from "../parts/Pictures";
import { Swatch } from "../parts/Swatch";
import { modelAccuracy, ModelRow } from "./ModelRow";

function Name({ marks }: Pick<Group, "marks">) {
  if (!marks?.length) return <Phrases phrases={marks} />;
  return (
    <ul class="group-marks">
      {marks.map((mark) => (
        <li key={mark.text}>
          <PhraseText phrase={mark} />
          <span class="caption">
            fits {percent(mark.support ?? 0)} here, {percent(mark.support_elsewhere ?? 0)} in the other groups
          </span>
        </li>
      ))}
    </ul>
  );
}

interface Props {
  title: string;
  note?: string;
  group: Group;
  /** Its symbol on the class's map. */
  symbol?: number;
  actions?: ComponentChildren;
}

/** A group's name, and its members of each sort side by side. */
export function Members({ title, note, group, symbol, actions }: Props) {
  const block = (caption: string, hashes: string[], columns: number) => (
    <Pictures
      hashes={hashes}
      of={`${caption} member of ${title}`}
      caption={caption}
      columns={columns}
      rows={2}
    />
  );
  return (
    <div class="group">
      <div class="group-head">
        <p>
          {symbol !== undefined && <Swatch group={symbol} />} <b>{title}</b>{" "}
          <span class="quiet">
            · {[counted(group.images, "image"), note, modelAccuracy(group)].filter(Boolean).join(" · ")}
          </span>
        </p>
        {actions}
      </div>
      <Name marks={group.marks} />
      <div class="members">
        {block("Typical", group.typical, 4)}
        {/* From the far end, since a factor level's typical members are the first of its random ones. */}
        {block("Random", [...group.random].reverse(), 4)}
        {block("Borderline", group.borderline, 2)}
        {block("Outlying", group.outlying, 2)}
      </div>
      <ModelRow group={group} title={title} />
    </div>
  );
}
