import { useState } from "preact/hooks";
import type { Hash } from "../data";
import { moved } from "./edits";
import { groupTitle, type ImageGroup, tidy } from "./imageSet";
import { LabelField } from "./LabelField";
import type { Relabelling } from "./relabelling";
import type { Review } from "./review";

/** As in "tabby (group 2 of cat)". */
export const groupChoice = (now: Relabelling, group: ImageGroup) =>
  `${now.groupLabel(group)} (${groupTitle(group)})`;

/** Those of the class `near` first. An unsure side is no place to go until it has been given a label. */
function destinations(now: Relabelling, near: string): (ImageGroup | string)[] {
  const groups = now.images.groups.filter((group) => now.groupLabel(group) !== group.oldLabel);
  return [
    ...groups.filter((group) => group.oldLabel === near),
    ...[...now.images.oldLabels].sort((a, b) => a.localeCompare(b)),
    ...groups.filter((group) => group.oldLabel !== near),
  ];
}

interface Props {
  review: Review;
  hashes: Hash[];
  /** The images' class. */
  near: string;
  done?: () => void;
}

export function MoveForm({ review, hashes, near, done }: Props) {
  const now = review.now();
  const places = destinations(now, near);
  const [choice, setChoice] = useState("");
  const [typed, setTyped] = useState("");
  const to = choice === "new" ? tidy(typed) : choice && places[Number(choice)];
  const submit = (event: Event) => {
    event.preventDefault();
    if (!to || hashes.length === 0) return;
    review.decide(moved(now, hashes, to));
    done?.();
  };
  return (
    <form class="fields" onSubmit={submit}>
      <label>
        Move to
        <select required value={choice} onChange={(event) => setChoice(event.currentTarget.value)}>
          <option value="">Choose…</option>
          {places.map((place, index) => (
            <option key={index} value={index}>
              {typeof place === "string" ? place : groupChoice(now, place)}
            </option>
          ))}
          <option value="new">A new label…</option>
        </select>
      </label>
      {choice === "new" && <LabelField value={typed} suggestions={[]} change={setTyped} />}
      <button class="primary" disabled={hashes.length === 0}>
        Move
      </button>
    </form>
  );
}
