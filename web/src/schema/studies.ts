import type { Estimate, LlmUse } from "./describe";
import type { Hash, Part } from "./report";

/** The `bridge` part of a result. */
export interface Bridge extends Part {
  classes: string[];
  /** Some images of each class. */
  examples?: Hash[][];
  /** "default", "paper", "paper-pixels" and so on. */
  recipes: {
    name: string;
    mean_ari: number;
    ranked_first: number;
    pairs: number;
    /** The pairs that were split with an ARI of 0.5 or more. */
    found: number;
    /** Summed over the pairs: the classes that were split, though not merged. */
    others_split: number;
  }[];
  /** `rank` is that of the merged class among all, by the recipe's own evidence. */
  pairs: { a: string; b: string; recipe: string; ari: number; rank: number; model_accuracy: number }[];
  /** What could and could not be detected on this data, in sentences. */
  notes: string[];
}

/** The `compare` part of a result. */
export interface Comparison extends Part {
  method: "held-out" | "cross-validated";
  notes: string[];
  llm?: Omit<LlmUse, "model">;
  training_images: number;
  judged_images: number;
  chance: number;
  /** A method with phrases may have two rows: without templates, and with. */
  rows: (ComparedMethod | MethodNotRun)[];
}

interface Method {
  /** A key such as "class-name" or "ours". */
  method: string;
  /** For people, as in "The paper's search, 10 examples". */
  title: string;
  /** Whether prompt templates were used; null where they do not apply. */
  templates: boolean | null;
  uses_class_names: boolean;
}

export interface ComparedMethod extends Method {
  ran: true;
  /** What proposed the phrases, as in "lexicon", "LLM" or "file", and that LLM's or file's name; "" where there is none. */
  mutator: string;
  model: string;
  accuracy: Estimate;
  /** Our accuracy less this row's, on the same resamples. */
  ours_minus_row: Estimate;
  margin: { score: number; probability: number };
  seconds: number;
  requests: number;
  /** Empty for a method without words. */
  phrases: { label: string; texts: string[] }[];
}

export interface MethodNotRun extends Method {
  ran: false;
  reason: string;
}
