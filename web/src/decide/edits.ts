// Each edit gives a new list of decisions. It takes the place of whatever was decided of the same groups or
// images before, since two decisions about one group would cancel each other.

import type { Hash } from "../data";
import type { Decision } from "./decisions";
import { type ImageGroup, type ImageRow, tidy } from "./imageSet";
import type { Relabelling } from "./relabelling";

const mostAnchors = 9;

/** A few members to name a group by: typical ones, from all over it, that will still be together in a rerun. */
function anchors(now: Relabelling, group: ImageGroup, leaving: Hash[] = []): Hash[] {
  const prefer = (rows: ImageRow[], test: (row: ImageRow) => boolean) => {
    const passing = rows.filter(test);
    return passing.length > 0 ? passing : rows;
  };
  let rows = prefer(group.rows, ({ hash }) => now.images.find(hash).every((copy) => copy.group === group));
  rows = prefer(rows, (row) => now.label(row) === now.groupLabel(group) && !leaving.includes(row.hash));
  rows = prefer(rows, ({ role }) => role === "typical");
  return [...new Set(rows.map(({ hash }) => hash))].sort().slice(0, mostAnchors);
}

export function withoutGroups(now: Relabelling, groups: ImageGroup[]): Decision[] {
  return now.decisions.flatMap((decision): Decision[] => {
    const claims = now.claims.filter((claim) => claim.decision === decision);
    const kept = claims.filter(({ group }) => !group || !groups.includes(group)).map(({ images }) => images);
    if (kept.length === claims.length) return [decision];
    if (decision.action !== "merge" || !kept[0]) return [];
    const { label, note } = decision;
    return [
      kept.length > 1 ? { ...decision, groups: kept } : { action: "rename", images: kept[0], label, note },
    ];
  });
}

export const renamed = (now: Relabelling, group: ImageGroup, label: string): Decision[] => [
  ...withoutGroups(now, [group]),
  { action: "rename", images: anchors(now, group), label: tidy(label) },
];

export const rejected = (now: Relabelling, group: ImageGroup): Decision[] => [
  ...withoutGroups(now, [group]),
  { action: "reject", images: anchors(now, group) },
];

/** A group, and those that it has been merged with. */
export function partners(now: Relabelling, group: ImageGroup): ImageGroup[] {
  const decision = now.claimOn(group)?.decision;
  return [
    group,
    ...now.claims.filter((claim) => claim.decision === decision).flatMap((claim) => claim.group ?? []),
  ];
}

export function merged(now: Relabelling, chosen: ImageGroup[], label: string): Decision[] {
  const groups = [...new Set(chosen.flatMap((group) => partners(now, group)))];
  return [
    ...withoutGroups(now, groups),
    { action: "merge", groups: groups.map((group) => anchors(now, group)), label: tidy(label) },
  ];
}

export function unmoved(now: Relabelling, hashes: Hash[]): Decision[] {
  const gone = new Set(hashes);
  return now.decisions.flatMap((decision): Decision[] => {
    if (decision.action !== "move") return [decision];
    const images = decision.images.filter((digits) => !gone.has(now.images.find(digits)[0]?.hash ?? ""));
    return images.length > 0 ? [{ ...decision, images }] : [];
  });
}

/** Images that join a group follow it through later renames. */
export const moved = (now: Relabelling, images: Hash[], to: ImageGroup | string): Decision[] => [
  ...unmoved(now, images),
  typeof to === "string"
    ? { action: "move", images, label: tidy(to) }
    : { action: "move", images, with: anchors(now, to, images) },
];

export const isMoved = (now: Relabelling, hash: Hash) =>
  now.decisions.some(
    (decision) =>
      decision.action === "move" &&
      decision.images.some((digits) => now.images.find(digits)[0]?.hash === hash),
  );
