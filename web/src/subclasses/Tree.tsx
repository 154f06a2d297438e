import { useState } from "preact/hooks";
import type { JudgedClass, TreeNode } from "../data";
import { counted, pValue } from "../format";
import { Pictures } from "../parts/Pictures";
import { Swatch } from "../parts/Swatch";
import { groupOfNode, groupWord } from "./ClassMap";

const splitText = ({ accepted, strength, p_value: p }: NonNullable<TreeNode["split"]>, tested: boolean) =>
  `${accepted ? "Splits" : "A possible split, not established"}: strength ${strength.toFixed(2)}${tested ? `, p-value ${pValue(p)}` : ""}`;

interface Props {
  entry: JudgedClass;
  /** Whether the p-values mean anything. */
  tested: boolean;
  /** Whether to go on below the groups, into splits that are only on offer. */
  deep: boolean;
}

function Branch({ entry, tested, deep, node, index }: Props & { node: TreeNode; index: number }) {
  const group = groupOfNode(entry, index);
  const isGroup = group >= 0 && groupOfNode(entry, node.parent ?? 0) < 0;
  const split = (deep || group < 0) && node.split;
  return (
    <li class={node.split?.accepted ? undefined : "tentative"}>
      <div class="node">
        <Pictures hashes={node.typical} of="Typical member" columns={3} />
        <div>
          {node.parent === null && "The whole class:"}
          {isGroup && (
            <b>
              <Swatch group={group} /> {groupWord(entry)} {group + 1}:
            </b>
          )}{" "}
          {counted(node.images, "image")}
          {split && <p class="caption">{splitText(split, tested)}</p>}
        </div>
      </div>
      {split && <Children entry={entry} tested={tested} deep={deep} parent={index} />}
    </li>
  );
}

function Children({ parent, ...props }: Props & { parent: number | null }) {
  return (
    <ul class="tree">
      {props.entry.tree.map(
        (node, index) =>
          node.parent === parent && <Branch key={index} node={node} index={index} {...props} />,
      )}
    </ul>
  );
}

/** A class's groups, from coarse to fine. */
export function Tree({ entry, tested }: Omit<Props, "deep">) {
  const [deep, setDeep] = useState(false);
  const hasMore = entry.tree.some((node, index) => node.split && groupOfNode(entry, index) >= 0);
  return (
    <div class="tree-holder">
      <div class="scroller" role="group" aria-label={`Tree of ${entry.name}`} tabIndex={0}>
        <Children entry={entry} tested={tested} deep={deep} parent={null} />
      </div>
      {hasMore && (
        <label class="caption">
          <input type="checkbox" checked={deep} onChange={() => setDeep(!deep)} /> Finer splits, not
          established
        </label>
      )}
    </div>
  );
}
