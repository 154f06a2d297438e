// What the server answers; src/fieldmark/study/live_*.cpp write it. Shares run from 0 to 1.

import type { Estimate, Hash, PaperClusters, Report, Rival } from "../data";

export interface RunList {
  /** The name of the folder that is served. */
  folder: string;
  /** False if it has too many folders to look in them all. */
  complete: boolean;
  runs: (ListedRun | BrokenRun)[];
}

export interface ListedRun {
  /** Its path below the served folder, which is itself ".". */
  name: string;
  data: string;
  images: number;
  classes: number;
  /** Seconds since 1970. */
  written: number;
  /** By part, then by stage. Each part has a "total". */
  seconds: Record<string, Record<string, number>>;
  /** Of the marks. */
  accuracy?: Estimate;
  model_accuracy?: number;
  subclasses?: { split: number; view: string; cluster: string };
  bridge?: { pairs: number; recipe: string; mean_ari: number };
  /** How many methods `compare` ran. */
  compared?: number;
}

export interface BrokenRun {
  name: string;
  problem: string;
}

export interface OpenRun {
  report: Report;
  /** Of decisions.json. A save names the revision that it replaces. */
  revision: string;
  /** "none" for a run on vectors alone; "lost" where its files are not found. */
  pictures: "found" | "lost" | "none";
  files: { name: string; bytes: number }[];
}

export type Method = "default" | "paper" | "mixture";

export interface Clustering {
  method: Method;
  /** Whether every split passed the default search's tests. */
  tested: boolean;
  notes: string[];
  classes: ClusteredClass[];
  seconds: number;
  /** For the default method: the depth of the cut, 0 for the tested splits, and that of the deepest tree. */
  level?: number;
  levels?: number;
  paper?: PaperClusters;
  /** For the paper's method: how many classes it would split, since a small cluster is no subclass. */
  split?: number;
}

export interface ClusteredClass {
  name: string;
  images: number;
  tested: boolean;
  group_count: number;
  /** The first few, the largest first. */
  groups: Cluster[];
  noise: Cluster;
}

export interface Cluster {
  images: number;
  random: Hash[];
}

export interface TypedPhrase {
  text: string;
  alternatives: string[];
  as_written: boolean;
}

export interface PhraseTrial {
  text: string;
  /** What the encoder scored, for the first of `classes`. */
  prompt: string;
  kind: "feature" | "context";
  /** The lexicon's slot that has it or that it comes closest to; "" if none. */
  slot: string;
  /** What it had to beat. */
  rivals: string[];
  /** Those that it was asked of: first where it passes, then by how far it sets them apart. */
  classes: [Standing, ...Standing[]];
  ranking: { images: number; strongest: RankedImage[]; weakest: RankedImage[] };
  /** Null where it is a mark already. */
  effect: Effect | null;
  notes: string[];
  /** How many different phrases this run has been tried with since it was read. */
  tries: number;
}

export interface Standing {
  name: string;
  support: number;
  support_elsewhere: number;
  /**
   * The first truth rule that it fails: it wins too seldom, as often elsewhere, or without standing out.
   * A negation, or a new phrase about the photo, is "unjudged".
   */
  verdict: "passes" | "rare" | "common" | "faint" | "unjudged";
  is_mark: boolean;
}

export interface RankedImage {
  hash: Hash;
  label: string;
}

export interface Effect {
  offered_to: string[];
  taken_by: string[];
  before: Estimate;
  after: Estimate;
  gain: Estimate;
  judged_images: number;
  /** False after cross-validation, where the run's marks have seen the judged images. */
  held_out: boolean;
}

export interface Classified {
  label: string;
  probability: number;
  runner_up: string;
  runner_up_probability: number;
  /** In score: the reasons' contributions, plus the lead that an average image would have. */
  lead: number;
  unlike_every_class: boolean;
  reasons: Rival["marks"];
  notes: string[];
  /** Base64 JPEG. */
  preview: string;
}
