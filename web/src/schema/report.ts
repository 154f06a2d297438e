import type { Decision } from "../decide/decisions";
import type { Description } from "./describe";
import type { Bridge, Comparison } from "./studies";
import type { Subclasses } from "./subclasses";

/** src/fieldmark/report/ puts this together. */
export interface Report {
  result: Result;
  /** Base64 JPEG, 224 pixels at most. Any may be absent: a run may have no images, or too many. */
  thumbnails: Partial<Record<Hash, string>>;
  /** How many images the result lists outside its maps, and how many of those have a thumbnail. */
  pictures: { named: number; held: number };
  images: ImageColumns;
  /** Those of the run's decisions.json; null if that cannot be read. */
  decisions: Decision[] | null;
}

/** Columns of images.csv. `folder` and `name` make up the path. */
export type ImageColumns = Record<"hash" | "name" | "data_row", string[]> &
  Record<
    "folder" | "label" | "split" | "subclass" | "subclass_confidence" | "role" | "unsure_group",
    { values: string[]; codes: number[] }
  >;

/** Names an image by its content. A report keeps the first 16 digits. */
export type Hash = string;

export interface Result {
  format: number;
  /** The version that wrote the run. */
  fieldmark: string;
  data: Data;
  describe?: Description;
  subclasses?: Subclasses;
  compare?: Comparison;
  bridge?: Bridge;
}

export interface Data {
  /** The name of the folder or table, without the folders above it. */
  source: string;
  /** The same for the same images under the same labels. */
  fingerprint: string;
  images: number;
  /** Near-copies, and rows that share `--individual`, count as one. */
  individuals: number;
  classes: number;
  /** The user's own columns. */
  columns: string[];
  notes: string[];
  skipped: { path: string; reason: string }[];
  /** Test images with a near-copy, or the same individual, among the images that are learned from. */
  leaks: { test: ImageFile; train: ImageFile }[];
}

export interface ImageFile {
  path: string;
  hash: Hash;
}

/** What every job records. */
export interface Part {
  /** Differs from the data's where the part is kept from a run on another version of the set. */
  fingerprint: string;
  /** By the names of the command's options. */
  settings: Record<string, string | number | boolean | string[]>;
  seconds: Partial<Record<string, number>>;
  /** Absent where the whole of each upright image was seen. */
  framing?: Framing;
  /** Of the encoder that it used, if any. Absent in older runs. */
  encoder_digest?: string;
}

/** How images were given to the encoder, or to the user's model. */
export interface Framing {
  by: "encoder" | "model";
  /** False where EXIF rotation was ignored. */
  upright: boolean;
  /** Of the centre that was cut out, in lengths of the image's short side. */
  crop?: { width: number; height: number };
}
