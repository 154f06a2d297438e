// Questions that several views ask of a result.

import type {
  Confound,
  ContextFinding,
  Description,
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

/** What undermines the marks, wherever they are shown. */
export const marksWarnings = ({ evaluation, search }: Description) => [
  ...evaluation.warnings,
  ...(search?.truth_rules === false
    ? [
        "These phrases were chosen only because they classify well. Nothing checked that they are true of the images.",
      ]
    : []),
];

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

/** Only the default search tests its splits against chance. */
export const isTested = ({ cluster = "default" }: Subclasses) => cluster === "default";

export const subclassWarnings = (part: Subclasses) => [
  ...(isTested(part)
    ? []
    : [
        `${part.cluster === "paper" ? "The paper’s recipe" : "A mixture"} has no test of chance, so nothing bounds how often its groups are false. Judge them by eye.`,
      ]),
  ...(part.paper?.warnings ?? []),
];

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

export const typicalOf = (entry: JudgedClass) => entry.examples ?? entry.tree[0]?.typical ?? [];

/** Typical images of a class, from whichever part of the run has some. */
export const examplesOf = ({ describe, subclasses }: Result, name: string) =>
  describe?.classes.find((entry) => entry.name === name)?.examples ??
  subclasses?.classes.filter((entry) => entry.name === name).flatMap(typicalOf) ??
  [];

export const confoundName = ({ source, name }: Confound) =>
  source === "column" ? `the column “${name}”` : `the ${name}`;

export const sourceName = ({ data }: Result) => (/^\.*$/.test(data.source) ? "Your images" : data.source);
