// The one object that the viewer is given. src/fieldmark/study/ writes `result`, as in a run's result.json.
// Shares, strengths and confidences run from 0 to 1.

export interface Report {
  result: Result;
  /** Base64 JPEG, 144 pixels at most. Any may be absent: a run may have no images, or too many. */
  thumbnails: Partial<Record<Hash, string>>;
}

/** Names an image by its content. */
export type Hash = string;

export interface Result {
  format: number;
  /** The version that wrote the run. */
  fieldmark: string;
  data: Data;
  describe?: Description;
  subclasses?: Subclasses;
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

/** What `describe` and `subclasses` both record. */
export interface Part {
  /** Differs from the data's where the part is kept from a run on another version of the set. */
  fingerprint: string;
  /** By the names of the command's options. */
  settings: Record<string, string | number | boolean | string[]>;
  seconds: { images: number; search: number; total: number };
}

export interface Description extends Part {
  notes: string[];
  /** Those large enough to learn. */
  classes: MarkedClass[];
  evaluation: Evaluation;
  /** The bias audit, the strongest finding first. */
  context: ContextFinding[];
  history: Generation[];
}

export interface MarkedClass {
  name: string;
  /** What the images show, as in "a bird". */
  subject: string;
  images: number;
  /** Those on which accuracy was measured, and those of them that were given this class. */
  judged_images: number;
  right_images: number;
  examples: Hash[];
  /** The heaviest first. */
  marks: Mark[];
}

/** A phrase said of a class or of a group. */
export interface Phrase {
  text: string;
  /** The question that it answers, as in "breast colour". */
  slot: string;
  /** A context phrase is about the photo, and not about its subject. */
  kind: "feature" | "context";
  /** The share of the images in which it beats its slot's other values. */
  support: number;
  /** The same in the other classes, or sibling groups, each counting equally. */
  support_elsewhere: number;
}

export interface Mark extends Phrase {
  /** Multiplies the phrase's cosine with an image, in the class's score. Never negative. */
  weight: number;
  /** The area under the ROC curve on held-out images; null where there are none, as after cross-validation. */
  separation: number | null;
  /** The share of resamples of the class in which the support is still enough. */
  stability: number;
  /** The class's own images that match the phrase best, and worst. */
  strongest: Hash[];
  weakest: Hash[];
}

/** A figure and its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

export interface Accuracy {
  accuracy: Estimate;
  /** The mean of the classes' accuracies. */
  balanced_accuracy: Estimate;
}

export interface Control extends Accuracy {
  /** The marks' accuracy less the control's, on the same resamples. */
  marks_minus_control: Estimate;
}

export interface Evaluation extends Accuracy {
  method: "held-out" | "cross-validated";
  training_images: number;
  judged_images: number;
  chance: number;
  /** The mean lead of the chosen class over the runner-up. */
  margin: { score: number; probability: number };
  /** The same selection from made-up words, and logistic regression on the whole vectors. */
  controls: { nonsense: Control; probe: Control };
  warnings: string[];
  /** The cells of the confusion matrix that are not zero. */
  confusion: Confusion[];
}

export interface Confusion {
  label: string;
  predicted: string;
  images: number;
  /** Empty where the prediction is right. */
  examples: Hash[];
}

/** A class in which one value of a context slot wins, while another wins in the other classes. */
export interface ContextFinding {
  label: string;
  slot: string;
  text: string;
  /** The commonest value in the other classes; "" if that is the slot's default. */
  text_elsewhere: string;
  /** Of the class's images, and of the other classes', those in which `text` wins. */
  share: number;
  share_elsewhere: number;
  /** The difference of the two shares. */
  strength: number;
  examples: Hash[];
  counterexamples: Hash[];
}

/** The classifier after one round of the search, on the images that it learned from. */
export interface Generation {
  phrases_tried: number;
  loss: number;
  training_accuracy: number;
  /** The texts of each class's marks, in the order of `Description.classes`. */
  marks: string[][];
}

export interface Subclasses extends Part {
  /** What was searched: "embedding", "pixels" or "features". */
  view: string;
  classes: JudgedClass[];
  /** The levels of the factor that recurs across classes, the largest first; empty if none does. */
  factor: FactorLevel[];
  /** The surest first. Members of a suspect subclass are not listed again as images. */
  wrong_labels: { images: SuspectImage[]; subclasses: SuspectSubclass[] };
}

/** "no_evidence" does not mean pure: groups may overlap, or be smaller than `smallest_visible`. */
export type Verdict = "splits" | "unsure" | "no_evidence" | "too_few";

export interface SplitEvidence {
  /** From 0, no cleaner than a cut through one blob, to 1, a clean gap. */
  strength: number;
  /** Adjusted for every class, view and cut that was tried. */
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
}

export interface Group {
  images: number;
  /** What sets it apart from its siblings. Empty where no phrase fits; null with no encoder or no siblings. */
  marks: Phrase[] | null;
  typical: Hash[];
  random: Hash[];
  borderline: Hash[];
  outlying: Hash[];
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
