import { isOurs, methodsRun } from "../compare/CompareView";
import type { Comparison, Data, Description, Evaluation, Subclasses } from "../data";
import { classCount, counted, interval, listed, percent, twinsText, whole } from "../format";
import { beatsChance, confoundName, giveaways, withVerdict } from "../queries";

/** One of the report's two questions, answered in plain sentences. */
export interface Answer {
  question: string;
  headline: string;
  details: string[];
}

/** A sentence about so many things, unless there are none. */
const about = (count: number, sentence: string) => (count > 0 ? [sentence] : []);

function marksHeadline({ classes, evaluation }: Description): string {
  if (!beatsChance(evaluation)) return "No phrases were found that tell these classes apart.";
  const most = Math.max(...classes.map((entry) => entry.marks.length));
  const phrases = most === 1 ? "One phrase per class gets" : `Up to ${most} phrases per class get`;
  return `${phrases} ${percent(evaluation.accuracy.value)} of unseen images right.`;
}

/** Where classes differ in size, plain accuracy can hide a failure on the small ones. */
function imbalance({ accuracy, balanced_accuracy: balanced }: Evaluation): string[] {
  if (Math.abs(accuracy.value - balanced.value) < 0.03) return [];
  return [`With every class counting equally, the figure is ${percent(balanced.value)}.`];
}

export function marksAnswer(part: Description, data: Data): Answer {
  const { accuracy, judged_images: judged } = part.evaluation;
  const givenAway = giveaways(part.context).length;
  return {
    question: "What tells the classes apart?",
    headline: marksHeadline(part),
    details: [
      `Measured on ${counted(judged, "image")}, so the true accuracy is likely ${interval(accuracy)}.`,
      ...imbalance(part.evaluation),
      ...about(givenAway, `The way the photos were taken may give ${classCount(givenAway)} away.`),
      ...about(data.leaks.length, `${twinsText(data.leaks.length)}, which may flatter the figure.`),
    ],
  };
}

function subclassHeadline(part: Subclasses): string {
  const splits = withVerdict(part, "splits").length;
  const total = part.classes.length;
  if (withVerdict(part, "too_few").length === total) return "There are too few images to tell.";
  if (splits === 0) return "No class was shown to hide distinct groups.";
  return `${whole(splits)} of ${classCount(total)} ${splits === 1 ? "hides" : "hide"} distinct groups.`;
}

export function subclassAnswer(part: Subclasses): Answer {
  const recurring = new Set(part.factor.flatMap((level) => level.classes)).size;
  const following = withVerdict(part, "splits").flatMap((entry) => entry.follows.slice(0, 1));
  const followed = listed([...new Set(following.map(confoundName))], 3);
  const unsure = withVerdict(part, "unsure").length;
  const silent = withVerdict(part, "no_evidence").length;
  const small = withVerdict(part, "too_few").length;
  return {
    question: "Is one label really several things?",
    headline: subclassHeadline(part),
    details: [
      ...about(recurring, `${classCount(recurring)} divide in the same way.`),
      ...about(following.length, `In ${classCount(following.length)} the split seems to follow ${followed}.`),
      ...about(unsure, `${classCount(unsure)} may split, but the evidence is not firm.`),
      ...about(
        silent,
        `${counted(silent, "class shows", "classes show")} no sign of groups, though small or overlapping ones can go unseen.`,
      ),
      ...about(small, `${counted(small, "class has", "classes have")} too few images to judge.`),
    ],
  };
}

/** Our own rows, and the two controls. */
const notRivals = ["ours", "ours-llm", "nonsense", "probe"];

/** A method with two rows is beaten only if both are, and wins if either does. */
export function compareAnswer(part: Comparison): Answer {
  // Without a language model, the paper's search is only a stand-in for the paper's method.
  const standIns = methodsRun(part).filter((row) => row.method.startsWith("paper") && row.mutator !== "LLM");
  const rows = methodsRun(part).filter((row) => !notRivals.includes(row.method) && !standIns.includes(row));
  const titles = (some: typeof rows) => [...new Set(some.map((row) => `“${row.title}”`))];
  const rivals = titles(rows).length;
  const beaten = rivals - titles(rows.filter((row) => row.ours_minus_row.low <= 0)).length;
  const better = titles(rows.filter((row) => row.ours_minus_row.high < 0));
  const ours = methodsRun(part).find(isOurs)?.accuracy.value ?? 0;
  const score = `get ${percent(ours)} of ${counted(part.judged_images, "test image")} right.`;
  return {
    question: "How do other methods fare?",
    headline:
      rivals === 0
        ? `Field marks ${score}`
        : `Field marks clearly beat ${whole(beaten)} of ${counted(rivals, "other way")} to use words.`,
    details: [
      ...about(rivals, `They ${score}`),
      ...about(better.length, `They clearly lose to ${listed(better, 3)}.`),
      ...about(standIns.length, "The paper’s search ran without a language model, so it is not counted."),
    ],
  };
}
