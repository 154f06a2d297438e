import { useState } from "preact/hooks";
import type { Hash } from "../data";
import { counted } from "../format";
import { usePictureSource } from "../page";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { merged, partners, renamed } from "./edits";
import { groupTitle, type ImageGroup, type ImageRow, rowTitle, tidy } from "./imageSet";
import { LabelField } from "./LabelField";
import { groupChoice, MoveForm } from "./MoveForm";
import type { Review } from "./review";

export interface GroupFormProps {
  review: Review;
  group: ImageGroup;
  done: () => void;
}

export function RenameForm({ review, group, done }: GroupFormProps) {
  const now = review.now();
  const [label, setLabel] = useState(now.groupLabel(group));
  const submit = (event: Event) => {
    event.preventDefault();
    if (!tidy(label)) return;
    review.decide(renamed(now, group, label));
    done();
  };
  return (
    <form class="fields" onSubmit={submit}>
      <LabelField value={label} suggestions={now.images.oldLabels} change={setLabel} />
      <button class="primary">Rename</button>
      <p class="caption">
        It covers {counted(group.rows.length, "image")}. To hand the group to another class, give that class’s
        name.
      </p>
    </form>
  );
}

function Sample({ group }: { group: ImageGroup }) {
  const hashes = group.rows.filter(({ role }) => role === "typical").map(({ hash }) => hash);
  return (
    <Pictures hashes={hashes} of={`Member of ${groupTitle(group)}`} caption={groupTitle(group)} columns={3} />
  );
}

export function MergeForm({ review, group, done }: GroupFormProps) {
  const now = review.now();
  const joined = partners(now, group);
  const isSibling = (other: ImageGroup) => Number(other.oldLabel === group.oldLabel);
  const others = now.images.groups
    .filter((other) => !joined.includes(other))
    .sort((a, b) => isSibling(b) - isSibling(a));
  const [choice, setChoice] = useState(0);
  const [label, setLabel] = useState(now.claimOn(group)?.label ?? "");
  const other = others[choice];
  if (!other) return <p>There is no other group left to merge it with.</p>;
  const submit = (event: Event) => {
    event.preventDefault();
    if (!tidy(label)) return;
    review.decide(merged(now, [group, other], label));
    done();
  };
  return (
    <form class="fields" onSubmit={submit}>
      <label>
        Merge with
        <select value={choice} onChange={(event) => setChoice(Number(event.currentTarget.value))}>
          {others.map((entry, index) => (
            <option key={index} value={index}>
              {groupChoice(now, entry)}
            </option>
          ))}
        </select>
      </label>
      <LabelField value={label} suggestions={now.images.oldLabels} change={setLabel} />
      <button class="primary">Merge</button>
      <div class="sides">
        <Sample group={group} />
        <Sample group={other} />
      </div>
    </form>
  );
}

/** Ticks members of a group, those that fit it least first, and moves them. */
export function MoveMembersForm({ review, group, done }: GroupFormProps) {
  const now = review.now();
  const sourceOf = usePictureSource();
  const [ticked, setTicked] = useState<Hash[]>([]);
  const pictured = group.rows.filter(({ hash }) => sourceOf(hash));
  const isTypical = (row: ImageRow) => Number(row.role === "typical");
  const rows = [...(pictured.length > 0 ? pictured : group.rows)].sort(
    (a, b) => isTypical(a) - isTypical(b) || Number(a.confidence) - Number(b.confidence),
  );
  const toggle = (hash: Hash) =>
    setTicked(ticked.includes(hash) ? ticked.filter((other) => other !== hash) : [...ticked, hash]);
  const member = (row: ImageRow, index: number) => (
    <label key={index} title={rowTitle(row)}>
      <input type="checkbox" checked={ticked.includes(row.hash)} onChange={() => toggle(row.hash)} />
      {pictured.length > 0 ? <img src={sourceOf(row.hash)} alt={rowTitle(row)} /> : rowTitle(row)}
      {now.label(row) !== now.groupLabel(group) && <span class="badge">{now.label(row)}</span>}
    </label>
  );
  return (
    <>
      <p class="quiet">
        Tick those that do not belong. The least typical come first.
        {rows.length < group.rows.length &&
          ` This report has pictures of ${rows.length} of the ${group.rows.length}; “fieldmark serve” shows all.`}
      </p>
      <Paged items={rows} step={48}>
        {(shown) => <div class={pictured.length > 0 ? "ticks pictured" : "ticks"}>{shown.map(member)}</div>}
      </Paged>
      <div class="dialog-foot">
        <MoveForm review={review} hashes={ticked} near={group.oldLabel} done={done} />
        <p role="status">{ticked.length} ticked</p>
      </div>
    </>
  );
}
