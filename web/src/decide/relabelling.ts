// What decisions do to the labels. This follows src/fieldmark/study/export/relabelling.cpp, since the offline report
// has no command to ask; the tests hold the two to the same answers.

import type { Hash } from "../data";
import type { Decision } from "./decisions";
import { type ImageGroup, type ImageRow, type ImageSet, tidy } from "./imageSet";

/** One list of images in a rename, merge or rejection, and the group that it stands for in this run. */
export interface Claim {
  decision: Decision;
  images: Hash[];
  named: ImageRow[];
  group: ImageGroup | undefined;
  /** "" for a rejection. */
  label: string;
}

/** The value that more than half of `values` are. */
function majority<Value>(values: Value[]): Value | undefined {
  const votes = new Map<Value, number>();
  return values.find((value) => {
    const count = (votes.get(value) ?? 0) + 1;
    votes.set(value, count);
    return 2 * count > values.length;
  });
}

export class Relabelling {
  readonly claims: Claim[];
  /** For decisions that do not match as a whole. */
  readonly warnings = new Map<Decision, string>();
  private readonly personLabels = new Map<ImageRow, string>();
  private readonly covered = new Map<ImageGroup, Claim>();

  /** Groups come first, then named images, then moves: the more exact statement wins. */
  constructor(
    readonly images: ImageSet,
    readonly decisions: Decision[],
  ) {
    this.claims = decisions.flatMap((decision) => this.claimsOf(decision));
    for (const claim of this.claims) this.cover(claim);
    for (const claim of this.claims) this.give(claim.named, claim.label);
    for (const decision of decisions) if (decision.action === "move") this.move(decision);
  }

  /** "" unless a decision covers the image. */
  personLabel(row: ImageRow): string {
    return this.personLabels.get(row) ?? "";
  }

  label(row: ImageRow): string {
    return this.personLabel(row) || row.machineLabel || row.oldLabel;
  }

  /** What was decided of the group as a whole. */
  claimOn(group: ImageGroup): Claim | undefined {
    return this.covered.get(group);
  }

  groupLabel(group: ImageGroup): string {
    const claim = this.claimOn(group);
    return claim ? claim.label || group.oldLabel : group.machineLabel;
  }

  private give(rows: ImageRow[], label: string) {
    for (const row of rows) this.personLabels.set(row, label || row.oldLabel);
  }

  private find(hashes: Hash[], decision: Decision): ImageRow[] {
    const found = hashes.map((hash) => this.images.find(hash));
    const missing = found.filter((rows) => rows.length === 0).length;
    if (missing > 0) this.warnings.set(decision, `This run lacks ${missing} of the images that it names.`);
    return found.flat();
  }

  private claimsOf(decision: Decision): Claim[] {
    if (decision.action === "move") return [];
    const label = decision.action === "reject" ? "" : tidy(decision.label);
    return (decision.action === "merge" ? decision.groups : [decision.images]).map((images) => {
      const named = this.find(images, decision);
      const group = majority(named.filter((row) => row.role).map((row) => row.group));
      return { decision, images, named, group, label };
    });
  }

  private cover(claim: Claim) {
    const { decision, named, group, label } = claim;
    if (named.length === 0) return;
    if (!group) {
      this.warnings.set(
        decision,
        "No group holds most of the images that it names, so it covers only those.",
      );
    } else if (this.claims.some((other) => other.group === group && other.label !== label)) {
      this.warnings.set(
        decision,
        "Another decision is about the same group, so it covers only the images that it names.",
      );
    } else {
      this.covered.set(group, claim);
      this.give(group.rows, label);
    }
  }

  private move(decision: Extract<Decision, { action: "move" }>) {
    const label =
      "with" in decision
        ? majority(this.find(decision.with, decision).map((row) => this.label(row)))
        : tidy(decision.label);
    if (label === undefined)
      this.warnings.set(decision, "The images to be joined have no common label, so nothing is moved.");
    else this.give(this.find(decision.images, decision), label);
  }
}
