// The run's images, as `fieldmark export` sees them before any decision.

import type { Hash, ImageColumns } from "../data";

export interface ImageRow {
  hash: Hash;
  path: string;
  dataRow: string;
  split: string;
  oldLabel: string;
  /** "" where the search for subclasses did not see the image. */
  machineLabel: string;
  role: string;
  confidence: string;
  group: ImageGroup | undefined;
}

/** A subclass, or one side of an unsure split. */
export interface ImageGroup {
  oldLabel: string;
  /** From 1. */
  number: number;
  unsure: boolean;
  /** As in "cat-2". An unsure side keeps its old label. */
  machineLabel: string;
  rows: ImageRow[];
}

export const hashDigits = 16;
const fewestDigits = 8;

/** As the command reads a label. */
export const tidy = (text: string) =>
  text
    .replace(/[\u200B\uFEFF]/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** Labels that differ only by case or width are read as one. */
const folded = (text: string) =>
  tidy(text)
    .replace(/[\uFF01-\uFFEE]/g, (wide) => wide.normalize("NFKC"))
    .toUpperCase()
    .toLowerCase()
    .normalize("NFC");

const groupKey = (label: string, number: number, unsure: boolean) => `${number} ${String(unsure)} ${label}`;

export class ImageSet {
  readonly rows: ImageRow[];
  readonly oldLabels: string[];
  private readonly byKey = new Map<string, ImageGroup>();
  private readonly byStart = new Map<string, ImageRow[]>();
  private readonly taken: Set<string>;

  constructor(columns: ImageColumns) {
    this.oldLabels = columns.label.values;
    this.taken = new Set(this.oldLabels.map(folded));
    this.rows = columns.hash.map((hash, index) => this.add(columns, hash, index));
  }

  get groups(): ImageGroup[] {
    return [...this.byKey.values()].sort(
      (a, b) => a.oldLabel.localeCompare(b.oldLabel) || a.number - b.number,
    );
  }

  group(label: string, number: number, unsure = false): ImageGroup | undefined {
    return this.byKey.get(groupKey(label, number, unsure));
  }

  /** The rows of one file, which may be listed twice. None if `digits` could mean several files. */
  find(digits: string): ImageRow[] {
    const start = digits.toLowerCase().slice(0, hashDigits);
    const rows = this.byStart.get(start.slice(0, fewestDigits))?.filter(({ hash }) => hash.startsWith(start));
    return rows?.every(({ hash }) => hash === rows[0]?.hash) ? rows : [];
  }

  private add(columns: ImageColumns, hash: Hash, index: number): ImageRow {
    const cell = ({ values, codes }: ImageColumns["label"]) => values[codes[index] ?? 0] ?? "";
    const oldLabel = cell(columns.label);
    const subclass = cell(columns.subclass);
    const number = Number(subclass || cell(columns.unsure_group));
    const group = number > 0 ? this.groupFor(oldLabel, number, subclass === "") : undefined;
    const role = cell(columns.role);
    const row = {
      hash,
      path: cell(columns.folder) + (columns.name[index] ?? ""),
      dataRow: columns.data_row[index] ?? "",
      split: cell(columns.split),
      oldLabel,
      machineLabel: group?.machineLabel ?? (role && oldLabel),
      role,
      confidence: cell(columns.subclass_confidence),
      group,
    };
    group?.rows.push(row);
    const start = hash.slice(0, fewestDigits);
    const alike = this.byStart.get(start);
    if (alike) alike.push(row);
    else this.byStart.set(start, [row]);
    return row;
  }

  private groupFor(oldLabel: string, number: number, unsure: boolean): ImageGroup {
    const known = this.group(oldLabel, number, unsure);
    if (known) return known;
    const machineLabel = unsure ? oldLabel : this.freeLabel(oldLabel, number);
    const group = { oldLabel, number, unsure, machineLabel, rows: [] };
    this.byKey.set(groupKey(oldLabel, number, unsure), group);
    return group;
  }

  private freeLabel(oldLabel: string, number: number): string {
    let dashes = "-";
    while (this.taken.has(folded(`${oldLabel}${dashes}${number}`))) dashes += "-";
    const label = `${oldLabel}${dashes}${number}`;
    this.taken.add(folded(label));
    return label;
  }
}

export const groupTitle = ({ oldLabel, number, unsure }: ImageGroup) =>
  `${unsure ? "side" : "group"} ${number} of ${oldLabel}`;

export const rowTitle = ({ path, dataRow }: ImageRow) => path || `Row ${dataRow}, counting from 0`;
