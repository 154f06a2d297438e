import { useMemo } from "preact/hooks";
import type { JudgedClass } from "../data";
import { whole } from "../format";
import { Scatter } from "../parts/Scatter";

/** The subclass, or the side of an unsure split, that holds a node of the tree: from 0, or -1 for none. */
export function groupOfNode(entry: JudgedClass, index: number): number {
  const node = entry.tree[index];
  if (!node) return -1;
  if (node.subclass !== null) return node.subclass - 1;
  if (node.parent === null) return -1;
  if (entry.verdict === "unsure" && node.parent === 0)
    return entry.tree.filter(({ parent }) => parent === 0).indexOf(node);
  return groupOfNode(entry, node.parent);
}

export const groupWord = ({ verdict }: JudgedClass) => (verdict === "unsure" ? "Side" : "Group");

export function ClassMap({ entry }: { entry: JudgedClass }) {
  const points = useMemo(
    () => (entry.map ?? []).map((point) => ({ ...point, group: groupOfNode(entry, point.node) })),
    [entry],
  );
  const ungrouped = entry.groups.length > 0 ? "In no group" : entry.name;
  return (
    <Scatter
      label={`Map of ${entry.name}`}
      points={points}
      note={points.length < entry.images ? `${points.length} of ${whole(entry.images)} drawn` : undefined}
      groupName={(group) => (group < 0 ? ungrouped : `${groupWord(entry)} ${group + 1}`)}
    />
  );
}
