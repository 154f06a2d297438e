import type { ComponentChildren } from "preact";
import { contextSentence } from "../audit/Audit";
import type {
  ContextFinding,
  Data,
  Description,
  Group,
  Hash,
  JudgedClass,
  Result,
  Subclasses,
} from "../data";
import { classCount, counted, listed, twinsText, whole } from "../format";
import { Phrases } from "../parts/Phrases";
import type { Tone } from "../parts/Tag";
import {
  beatsChance,
  confoundName,
  confoundsOf,
  examplesOf,
  giveaways,
  hasOwnGroups,
  mistakes,
  ownGroups,
  suspectGroup,
  withVerdict,
} from "../queries";
import { linkTo } from "../route";
import { unequalAccuracy } from "../subclasses/ModelRow";

/** One of the sets of images that a finding puts side by side. */
export interface Side {
  title: string;
  name?: ComponentChildren;
  hashes: Hash[];
}

export interface Finding {
  kind: string;
  /** "plain" marks a finding that is only worth a look. It comes after the firm ones. */
  tone: Tone;
  /** From 0 to 1, by the measure of its own kind. For a list of single images, their share of the set. */
  strength: number;
  title: ComponentChildren;
  detail?: string;
  advice: string;
  link: string;
  sides: Side[];
}

/** A bare number at the head of a sentence would read as a count. */
const asSubject = (name: string) => (/^\d+$/.test(name) ? `Class ${name}` : name);

/** A group of a table's rows has no phrases, and goes by the columns that count most in it. */
const leadingColumns = ({ columns }: Group) =>
  columns?.slice(0, 2).map(({ name }) => ({ text: name, kind: "feature" as const })) ?? null;

const groupSides = (groups: Group[]): Side[] =>
  groups.map((group) => ({
    title: counted(group.images, "image"),
    name: <Phrases phrases={group.marks?.slice(0, 2) ?? leadingColumns(group)} />,
    hashes: group.typical,
  }));

/** Shows only the groups that are the class's own. The others are told once, with the factor. */
function splitFinding(entry: JudgedClass): Finding {
  const own = ownGroups(entry);
  const followed = listed(confoundsOf(entry, own).map(confoundName), 3);
  return {
    kind: "Hidden groups",
    tone: "found",
    strength: entry.strength,
    title: (
      <>
        <b>{asSubject(entry.name)}</b> holds {counted(own.length, "distinct group")}
        {own.length < entry.groups.length && " of its own"}
      </>
    ),
    detail: [followed && `The split seems to follow ${followed}.`, unequalAccuracy(entry)].join(" ").trim(),
    advice: followed
      ? "Check whether the subjects differ, or only the photos, before you relabel."
      : "If the difference matters to you, name the groups. If not, reject them.",
    link: linkTo("subclasses", entry.name),
    sides: groupSides(own),
  };
}

const unsureFinding = (entry: JudgedClass): Finding => ({
  kind: "Unsure",
  tone: "plain",
  strength: entry.strength,
  title: (
    <>
      <b>{asSubject(entry.name)}</b> may hold more than one group
    </>
  ),
  detail: "Ordinary variation could also give this split.",
  advice: "Judge by eye. More images may settle it.",
  link: linkTo("subclasses", entry.name),
  sides: groupSides(entry.best_split),
});

function factorFindings(part: Subclasses): Finding[] {
  const names = new Set(part.factor.flatMap((level) => level.classes));
  if (names.size === 0) return [];
  return [
    {
      kind: "Recurring groups",
      tone: "found",
      strength: Math.max(
        ...part.classes.filter((entry) => names.has(entry.name)).map((entry) => entry.strength),
      ),
      title: `${counted(part.factor.length, "kind")} of image ${part.factor.length === 1 ? "recurs" : "recur"} across ${classCount(names.size)}`,
      advice: "Record the kind in a column of its own, and check your results on each.",
      link: linkTo("subclasses"),
      sides: groupSides(part.factor),
    },
  ];
}

const contextFinding = (finding: ContextFinding): Finding => ({
  kind: "Possible bias",
  tone: "caution",
  strength: finding.strength,
  title: (
    <>
      The {finding.slot} may give <b>{finding.label}</b> away
    </>
  ),
  detail: contextSentence(finding),
  advice: `Vary the ${finding.slot} in this class, or a model may learn that in place of the subject.`,
  link: linkTo("audit", finding.label),
  sides: [
    { title: finding.label, hashes: finding.examples },
    { title: "Other classes", hashes: finding.counterexamples },
  ],
});

const suspectGroupFindings = (part: Subclasses, result: Result): Finding[] =>
  part.wrong_labels.subclasses.map((suspect) => ({
    kind: "Labels to check",
    tone: "caution",
    strength: suspect.confidence,
    title: (
      <>
        A group within <b>{suspect.label}</b> looks like <b>{suspect.looks_like}</b>
      </>
    ),
    advice: "Check whether the whole group has the wrong label.",
    link: linkTo("labels"),
    sides: [
      {
        title: `Group ${suspect.subclass} of ${suspect.label}`,
        hashes: suspectGroup(part, suspect)?.typical ?? [],
      },
      { title: suspect.looks_like, hashes: examplesOf(result, suspect.looks_like) },
    ],
  }));

function suspectImageFindings({ wrong_labels: { images } }: Subclasses, data: Data): Finding[] {
  if (images.length === 0) return [];
  return [
    {
      kind: "Labels to check",
      tone: "caution",
      strength: images.length / data.images,
      title: `${counted(images.length, "image looks", "images look")} like another class`,
      advice: "Look at each, and correct any label that is wrong.",
      link: linkTo("labels"),
      sides: [{ title: "The surest first", hashes: images.map((image) => image.hash) }],
    },
  ];
}

function leakFindings({ leaks, images }: Data): Finding[] {
  if (leaks.length === 0) return [];
  return [
    {
      kind: "Duplicates",
      tone: "caution",
      strength: leaks.length / images,
      title: twinsText(leaks.length),
      detail: "A twin looks like a near-copy, or is the same individual. That can flatter any accuracy.",
      advice: "Check the pairs, and keep true twins on one side of your split.",
      link: linkTo("labels"),
      sides: [
        { title: "Test", hashes: leaks.map((leak) => leak.test.hash) },
        { title: "Training", hashes: leaks.map((leak) => leak.train.hash) },
      ],
    },
  ];
}

/** The commonest mistake, unless it is a mere slip or the marks are no guide at all. */
function confusionFindings({ classes, evaluation }: Description, result: Result): Finding[] {
  const [cell] = mistakes(evaluation);
  const judged = classes.find((entry) => entry.name === cell?.label)?.judged_images;
  if (!cell || !judged || cell.images < 3 || !beatsChance(evaluation)) return [];
  return [
    {
      kind: "Commonest mistake",
      tone: "plain",
      strength: cell.images / judged,
      title: (
        <>
          <b>{asSubject(cell.label)}</b> is mistaken for <b>{cell.predicted}</b>
        </>
      ),
      detail: `That happened to ${whole(cell.images)} of its ${counted(judged, "test image")}.`,
      advice: "See what tells the two apart, and why these images went astray.",
      link: linkTo("pair", cell.label, cell.predicted),
      sides: [
        { title: `${cell.label}, mistaken`, hashes: cell.examples },
        { title: cell.predicted, hashes: examplesOf(result, cell.predicted) },
      ],
    },
  ];
}

/** All that deserves a person's look. Groups that the recurring factor accounts for appear once, with it. */
export function findingsOf(result: Result): Finding[] {
  const { data, describe, subclasses } = result;
  const findings = leakFindings(data);
  if (subclasses) {
    findings.push(
      ...factorFindings(subclasses),
      ...withVerdict(subclasses, "splits").filter(hasOwnGroups).map(splitFinding),
      ...withVerdict(subclasses, "unsure").map(unsureFinding),
      ...suspectGroupFindings(subclasses, result),
      ...suspectImageFindings(subclasses, data),
    );
  }
  if (describe)
    findings.push(...giveaways(describe.context).map(contextFinding), ...confusionFindings(describe, result));
  const doubt = (finding: Finding) => Number(finding.tone === "plain");
  return findings.sort((a, b) => doubt(a) - doubt(b) || b.strength - a.strength);
}
