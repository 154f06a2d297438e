import type { Group } from "../data";
import { counted, percent } from "../format";
import { PhraseText, Phrases } from "../parts/Phrases";
import { Pictures } from "../parts/Pictures";

function Name({ marks }: Pick<Group, "marks">) {
  if (!marks?.length) return <Phrases phrases={marks} />;
  return (
    <ul class="group-marks">
      {marks.map((mark) => (
        <li key={mark.text}>
          <PhraseText phrase={mark} />
          <span class="caption">
            fits {percent(mark.support)} here, {percent(mark.support_elsewhere)} in the other groups
          </span>
        </li>
      ))}
    </ul>
  );
}

/** A group's name, and its members of each sort side by side. */
export function Members({ title, note, group }: { title: string; note?: string; group: Group }) {
  const block = (caption: string, hashes: string[], columns: number) => (
    <Pictures
      hashes={hashes}
      of={`${caption} members of ${title}`}
      caption={caption}
      columns={columns}
      rows={2}
    />
  );
  return (
    <div class="group">
      <p>
        <b>{title}</b>{" "}
        <span class="quiet">
          · {counted(group.images, "image")} {note && `· ${note}`}
        </span>
      </p>
      <Name marks={group.marks} />
      <div class="members">
        {block("Typical", group.typical, 4)}
        {/* From the far end, since a factor level's typical members are the first of its random ones. */}
        {block("Random", [...group.random].reverse(), 4)}
        {block("Borderline", group.borderline, 2)}
        {block("Outlying", group.outlying, 2)}
      </div>
    </div>
  );
}
