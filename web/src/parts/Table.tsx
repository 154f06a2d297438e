import type { ComponentChildren } from "preact";

interface Props {
  label: string;
  columns: string[];
  /** The first cell heads its row. */
  rows: ComponentChildren[][];
}

/** In a narrow window it scrolls by itself, by keyboard too. */
export function Table({ label, columns, rows }: Props) {
  return (
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      <table class="table">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([head, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{head}</th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
