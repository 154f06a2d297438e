import type { ComponentChildren } from "preact";
import { moveAmongButtons } from "./arrows";

export interface GridCell {
  text: string;
  /** In words, with its row and column. */
  label: string;
  tone: "right" | "wrong";
  /** How deep its colour is, from 0 to 1. */
  depth: number;
  chosen: boolean;
  choose: () => void;
}

interface Props {
  label: string;
  names: string[];
  cellAt: (row: string, column: string) => GridCell | undefined;
  caption?: ComponentChildren;
}

/** Classes against classes. Columns go by the rows' numbers, unless every name is short. */
export function Grid({ label, names, cellAt, caption }: Props) {
  const rows = names.map((row) => names.map((column) => cellAt(row, column)));
  const isNumbered = names.some((name) => name.length > 3);
  const cells = rows.flat();
  const stop = cells.find((cell) => cell?.chosen) ?? cells.find((cell) => cell);
  const draw = (cell: GridCell | undefined, column: number) => (
    <td key={column} class={cell?.tone} style={cell && { "--depth": cell.depth }}>
      {cell && (
        <button
          title={cell.label}
          aria-label={cell.label}
          aria-pressed={cell.chosen}
          tabIndex={cell === stop ? 0 : -1}
          onClick={cell.choose}
        >
          {cell.text}
        </button>
      )}
    </td>
  );
  return (
    <div class="scroller">
      <table
        class={names.length > 10 ? "matrix dense" : "matrix"}
        aria-label={label}
        onKeyDown={moveAmongButtons}
      >
        {caption && <caption>{caption}</caption>}
        <thead>
          <tr>
            <td />
            {names.map((name, index) => (
              <th key={name} scope="col" title={name} aria-label={name}>
                {isNumbered ? <i>{index + 1}</i> : name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {names.map((name, index) => (
            <tr key={name}>
              <th scope="row" title={name}>
                <span>{name}</span> {isNumbered && <i>{index + 1}</i>}
              </th>
              {rows[index]?.map(draw)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
