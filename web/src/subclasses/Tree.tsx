import type { TreeNode } from "../data";
import { counted, pValue } from "../format";
import { Pictures } from "../parts/Pictures";
import { Tag } from "../parts/Tag";

const splitText = ({ accepted, strength, p_value: p }: NonNullable<TreeNode["split"]>) =>
  `${accepted ? "Splits" : "A possible split, not established"}: strength ${strength.toFixed(2)}, p-value ${pValue(p)}`;

function Branch({ nodes, node, index }: { nodes: TreeNode[]; node: TreeNode; index: number }) {
  return (
    <li class={node.split?.accepted ? undefined : "tentative"}>
      <div class="node">
        <Pictures hashes={node.typical} of="Typical members" columns={3} />
        <div>
          {node.parent === null && "The whole class:"}
          {node.subclass !== null && <Tag tone="found">Group {node.subclass}</Tag>}{" "}
          {counted(node.images, "image")}
          {node.split && <p class="caption">{splitText(node.split)}</p>}
        </div>
      </div>
      {node.split && <Tree nodes={nodes} parent={index} />}
    </li>
  );
}

/** The children of `parent`, and theirs in turn. */
export function Tree({ nodes, parent = null }: { nodes: TreeNode[]; parent?: number | null }) {
  return (
    <ul class="tree">
      {nodes.map(
        (node, index) =>
          node.parent === parent && <Branch key={index} nodes={nodes} node={node} index={index} />,
      )}
    </ul>
  );
}
