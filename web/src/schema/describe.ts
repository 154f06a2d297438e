import type { Hash, Part } from "./report";

export interface Description extends Part {
  notes: string[];
  /** Those large enough to learn. */
  classes: MarkedClass[];
  evaluation: Evaluation;
  /** The bias audit, the strongest finding first. */
  context: ContextFinding[];
  history: Generation[];
  /** For the classes' examples and the confusion matrix's. Absent in older runs. */
  reasons?: Explanation[];
  search?: {
    method: "default" | "paper";
    mutator: "lexicon" | "llm";
    /** Whether a phrase had to fit a class to become its mark. */
    truth_rules: boolean;
    generations: number;
    end: "complete" | "converged" | "generations" | "budget";
  };
  llm?: LlmUse;
}

export interface LlmUse {
  model: string;
  requests: number;
  failed: number;
  cached: number;
  prompt_tokens: number;
  completion_tokens: number;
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
  /** The share of the images in which it beats its slot's other values; null in the paper's search. */
  support: number | null;
  /** The same in the other classes, or sibling groups, each counting equally. */
  support_elsewhere: number | null;
}

export interface Mark extends Phrase {
  /** Multiplies the phrase's cosine with an image, in the class's score. Never negative. */
  weight: number;
  /** The area under the ROC curve on held-out images; null where there are none, as after cross-validation. */
  separation: number | null;
  /** The share of resamples of the class in which the support is still enough. */
  stability: number | null;
  /** Only where an LLM wrote it for the default search. */
  source?: "llm";
  /** The class's own images that match the phrase best, and worst. */
  strongest: Hash[];
  weakest: Hash[];
  /**
   * For each class, the chance in percent that a training image of the mark's own class matches it better
   * than one of that class. Absent in older runs, and with very many classes.
   */
  against?: number[];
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
  /** The last two are the paper's. */
  stage?: "vocabulary" | "mutation" | "llm" | "wording" | "pre-training" | "joint";
  /** A long search keeps only some of its generations. */
  generation?: number;
  phrases_tried: number;
  loss: number;
  training_accuracy: number;
  /** The texts of each class's marks, in the order of `Description.classes`. */
  marks: string[][];
}

/** Why an image got its class. */
export interface Explanation {
  hash: Hash;
  label: string;
  /** False for an image that the classifier learned from. */
  tested: boolean;
  predicted: string;
  probability: number;
  runner_up_probability: number;
  /** The runner-up, then the image's own label if that came lower still. */
  rivals: Rival[];
}

export interface Rival {
  name: string;
  /** The predicted class's score less the rival's. */
  lead: number;
  /** The marks of either class that move the lead most. `present`: more than in the average image. */
  marks: { text: string; present: boolean; contribution: number }[];
}
