import type { Phrase } from "./describe";
import type { Hash, ImageFile, Part } from "./report";

export interface Subclasses extends Part {
  /** What was searched: "embedding", "pixels", "features", "columns", "activations" or "explanations". */
  view: string;
  classes: JudgedClass[];
  /** The levels of the factor that recurs across classes, the largest first; empty if none does. */
  factor: FactorLevel[];
  /** The surest first. Members of a suspect subclass are not listed again as images. */
  wrong_labels: { images: SuspectImage[]; subclasses: SuspectSubclass[] };
  cluster?: "default" | "paper" | "mixture";
  /** Whether a class is the images with that label, or those that the model gives it. */
  group_by?: "label" | "predicted";
  model?: ModelSummary;
  paper?: PaperClusters;
  heat_maps?: HeatMaps;
}

/** "no_evidence" does not mean pure: groups may overlap, or be smaller than `smallest_visible`. */
export type Verdict = "splits" | "unsure" | "no_evidence" | "too_few";

export interface SplitEvidence {
  /** From 0, no cleaner than a cut through one blob, to 1, a clean gap. */
  strength: number;
  /** Adjusted for every class, view and cut that was tried. It means nothing unless `cluster` is the default. */
  p_value: number;
}

/** A class's verdict, with the evidence for its best split. */
export interface JudgedClass extends SplitEvidence {
  name: string;
  verdict: Verdict;
  /** 1 for the class with the best evidence of subclasses. */
  rank: number;
  images: number;
  individuals: number;
  /** In individuals: no smaller group could be reported. 0 with "too_few". */
  smallest_visible: number;
  /** The largest first. Empty unless the verdict is "splits". */
  groups: Subclass[];
  /** Empty unless the verdict is "unsure". */
  best_split: Group[];
  /** The closest first. */
  follows: Confound[];
  /** Coarse to fine: the whole class comes first, and parents precede their children. */
  tree: TreeNode[];
  /** Typical images, whatever the verdict. */
  examples?: Hash[];
  /** A sample of its images, placed in the unit square so that similar ones are near. */
  map?: MapPoint[];
  /** How the model treats the groups of a split or unsure class. */
  treatment?: {
    /** Whether the groups' mean explanations are more unlike than alike. */
    explained_differently: boolean | null;
    /** By more than chance would give. */
    accuracy_differs: boolean;
  };
}

export interface Group {
  images: number;
  /** What sets it apart from its siblings. Empty where no phrase fits; null with no encoder or no siblings. */
  marks: Phrase[] | null;
  typical: Hash[];
  random: Hash[];
  borderline: Hash[];
  outlying: Hash[];
  /** The share of `model_images` of its individuals that the model gives their label; null if none is held out. */
  model_accuracy?: number | null;
  model_images?: number;
  /** The mean over a sample of its images. */
  heat_map?: HeatMap;
  /** With a table in place of images: the columns that speak most for the class in this group, or against. */
  columns?: { name: string; relevance: number }[];
}

export interface Subclass extends Group {
  /** Counts from 1 within the class, as in images.csv. */
  subclass: number;
  /** The level of the recurring factor that it belongs to. */
  factor: number | null;
  /** False when the recurring factor alone sets it apart from its siblings. */
  peculiar: boolean;
}

export interface FactorLevel extends Group {
  /** Counts from 1, as in images.csv. */
  level: number;
  /** Those that have a subclass at this level. */
  classes: string[];
}

/** Something known about each image that a class's subclasses follow. */
export interface Confound {
  source: "column" | "folder" | "size" | "camera" | "date" | "context";
  name: string;
  /** The subclass that it sets apart best. */
  subclass: number;
  /** The usual value in that subclass, and in its siblings; "" for EXIF data, which stays private. */
  inside: string;
  elsewhere: string;
  /** How well it tells that subclass from its siblings: 0 by chance, 1 without error. */
  agreement: number;
  /** The mean of that over all the class's subclasses, weighted by size. */
  overall_agreement: number;
  p_value: number;
}

export interface TreeNode {
  /** Into the tree; null for the whole class. */
  parent: number | null;
  images: number;
  /** Its number, where the node is one of the class's `groups`. */
  subclass: number | null;
  typical: Hash[];
  /** Into its children. A split that is not accepted is only on offer. */
  split?: SplitEvidence & { accepted: boolean };
}

export interface Suspect {
  label: string;
  looks_like: string;
  confidence: number;
}

export interface SuspectImage extends Suspect, ImageFile {}

export interface SuspectSubclass extends Suspect {
  subclass: number;
}

export interface ModelSummary {
  /** The file's name; "" for a model that the run trained. */
  name: string;
  /** On `images` images: the held-out ones, where the run trained the model or the data names some. Null if no output is a label. */
  accuracy: number | null;
  images: number;
  /** False where the model may have been trained on those images. */
  held_out: boolean;
  /** "" where the view is not of explanations. */
  explainer: string;
  /** "" for the input. */
  layer: string;
}

export interface MapPoint {
  hash: Hash;
  x: number;
  y: number;
  /** Into the class's tree: the finest node that holds the image. */
  node: number;
}

/** Signed bytes in base64, row by row, scaled to the map's own peak. Positive speaks for the class. */
export type HeatMap = string;

export interface HeatMaps {
  width: number;
  height: number;
  /** Each covers the whole of its image's thumbnail. */
  images: Partial<Record<Hash, HeatMap>>;
}

/** The Class Introspection paper's recipe: 5 principal components of all classes, then DBSCAN in each. */
export interface PaperClusters {
  eps: number;
  /** False where the user gave it. */
  automatic: boolean;
  /** Images left out because the peak of their explanation is unusual. */
  outliers: number;
  /** The share of the variance along each component. */
  explained_variance: number[];
  classes: {
    name: string;
    /** The size of each cluster, the largest first. */
    clusters: number[];
    noise: number;
    /** Within the 5 components. */
    variance: number;
  }[];
  /** Sentences on a solution that is collapsed or mostly noise. */
  warnings: string[];
}
