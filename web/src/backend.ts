import type { Hash } from "./data";
import type { DecisionsFile } from "./decide/decisions";
import type { View } from "./views";

/** What a server adds to the viewer. The offline report has none. */
export interface Backend {
  /** The address of the list of runs. */
  home: string;
  /** Replaces the run's decisions.json. Calls never overlap. The message of a failure is shown. */
  saveDecisions(file: DecisionsFile): Promise<void>;
  /** For an image whose thumbnail the report lacks, and for any image that the reader opens. */
  imageUrl(hash: Hash, size: "thumbnail" | "full"): string | undefined;
  /** Shown after the report's own views. */
  views: View[];
}
