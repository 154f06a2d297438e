// Questions that several views ask of a result.

import type {
  Confound,
  ContextFinding,
  Evaluation,
  JudgedClass,
  Result,
  Subclass,
  Subclasses,
  SuspectSubclass,
  Verdict,
} from "./data";

export const beatsChance = (evaluation: Evaluation) => evaluation.balanced_accuracy.low > evaluation.chance;

/** The cells of the confusion matrix that are mistakes, the commonest first. */
export const mistakes = (evaluation: Evaluation) =>
  evaluation.confusion.filter((cell) => cell.label !== cell.predicted).sort((a, b) => b.images - a.images);

/** A class's findings in the bias audit. They often have one cause, so the strongest stands for them all. */
export interface Giveaway extends ContextFinding {
  weaker: ContextFinding[];
}

export function giveaways(findings: ContextFinding[]): Giveaway[] {
  const byClass = new Map<string, Giveaway>();
  for (const finding of findings) {
    const strongest = byClass.get(finding.label);
    if (strongest) strongest.weaker.push(finding);
    else byClass.set(finding.label, { ...finding, weaker: [] });
  }
  return [...byClass.values()];
}

export const ranked = (part: Subclasses) => [...part.classes].sort((a, b) => a.rank - b.rank);

export const withVerdict = (part: Subclasses, verdict: Verdict) =>
  ranked(part).filter((entry) => entry.verdict === verdict);

/** A class's groups that the recurring factor does not account for. */
export const ownGroups = (entry: JudgedClass) => entry.groups.filter((group) => group.peculiar);

export const hasOwnGroups = (entry: JudgedClass) => ownGroups(entry).length > 0;

export const confoundsOf = (entry: JudgedClass, groups: Subclass[]) =>
  entry.follows.filter(({ subclass }) => groups.some((group) => group.subclass === subclass));

export const suspectGroup = (part: Subclasses, suspect: SuspectSubclass) =>
  part.classes
    .find((entry) => entry.name === suspect.label)
    ?.groups.find((group) => group.subclass === suspect.subclass);

/** Typical images of a class, from whichever part of the run has some. */
export const examplesOf = ({ describe, subclasses }: Result, name: string) =>
  describe?.classes.find((entry) => entry.name === name)?.examples ??
  subclasses?.classes.find((entry) => entry.name === name)?.tree[0]?.typical ??
  [];

export const confoundName = ({ source, name }: Confound) =>
  source === "column" ? `the column “${name}”` : `the ${name}`;

export const sourceName = ({ data }: Result) => (/^\.*$/.test(data.source) ? "Your images" : data.source);
