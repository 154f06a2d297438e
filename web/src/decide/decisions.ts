// decisions.json, as docs/run-folder.md defines it.

import type { Hash } from "../data";

export type Decision = { note?: unknown } & (
  | { action: "rename"; images: Hash[]; label: string }
  | { action: "merge"; groups: Hash[][]; label: string }
  | { action: "reject"; images: Hash[] }
  | { action: "move"; images: Hash[]; label: string }
  | { action: "move"; images: Hash[]; with: Hash[] }
);

export interface DecisionsFile {
  format: 1;
  decisions: Decision[];
}
