// The two files that a reader takes away.

import type { Decision, DecisionsFile } from "./decisions";
import type { ImageRow } from "./imageSet";
import type { Relabelling } from "./relabelling";

export const decisionsFile = (decisions: Decision[]): DecisionsFile => ({ format: 1, decisions });

/** Looks past apostrophes, as the command's reader does when it takes the guard off again. */
function isFormula(cell: string): boolean {
  const text = cell.replace(/^[' \t\r\n]+/, "");
  return /^[=@+\-＝＠＋－]/.test(text) && !/^[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
}

function csvCell(text: string): string {
  const cell = isFormula(text) ? `'${text}` : text;
  return /[,;|\t"\r\n]|^ | $/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** With the columns of `fieldmark export`, less the user's own, which a report does not hold. */
export function relabelledCsv(now: Relabelling): string {
  const { rows } = now.images;
  const cells: Record<string, (row: ImageRow) => string> = {
    path: (row) => row.path,
    label: (row) => now.label(row),
    split: (row) => row.split,
    old_label: (row) => row.oldLabel,
    machine_label: (row) => row.machineLabel,
    person_label: (row) => now.personLabel(row),
    confidence: (row) => row.confidence,
    data_row: (row) => row.dataRow,
  };
  const columns = Object.entries(cells).filter(
    ([name, cell]) => !["path", "split"].includes(name) || rows.some(cell),
  );
  const lines = rows.map((row) => columns.map(([, cell]) => csvCell(cell(row))).join(","));
  const text = [columns.map(([name]) => name).join(","), ...lines, ""].join("\n");
  // Without a byte order mark, Excel takes UTF-8 for an old encoding.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}

export function download(name: string, type: string, text: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  // Some browsers read the file only after the reader has said where to put it.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
