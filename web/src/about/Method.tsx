import type { Description, Result, Subclasses } from "../data";
import { Section } from "../parts/Section";

const searched: Partial<Record<string, string>> = {
  embedding: "the image model’s numbers",
  pixels: "the images’ pixels",
  features: "the numbers that you supplied",
  columns: "your columns",
  activations: "the classifier’s inner numbers",
  explanations: "the classifier’s reasons",
};

const encoding =
  "A ready-trained model turns each image, and each phrase, into a list of numbers (an embedding). Similar lists mean similar content, so it can score how well a phrase matches an image. It can be wrong, above all about which part has which colour.";

const marksMethod = ({ search }: Description) =>
  search?.method === "paper"
    ? "This run used the search of the LLM-Mutate paper. It keeps changing each class’s phrases, and keeps the changes that classify better. All of a class’s phrases count equally, and nothing checks that they are true. The search never sees the names of the classes."
    : "Phrases come in sets of alternatives, such as the colours of a beak. One can become a mark of a class only if it beats its alternatives often enough there, and helps to classify. The search never sees the names of the classes. Marks about the photo, and not the subject, are labelled “context”.";

function subclassMethod({ view, cluster }: Subclasses): string {
  const what = searched[view] ?? view;
  if (cluster === "paper")
    return `This run used the recipe of the Class Introspection paper. It boils ${what} down to five numbers an image (principal components), and looks for dense clumps within each class (DBSCAN). It has no test of chance, so judge its groups by eye.`;
  if (cluster === "mixture")
    return `Within a class, ${what} are described as one, two or more overlapping clouds (a Gaussian mixture), and the number that describes them best is kept. An odd-shaped single cloud can pass for several, so judge the groups by eye.`;
  return `Within a class, each image is linked to those most like it in ${what}, and the links are cut where they are fewest. A split counts only if it is much cleaner than cuts through a single cloud of the same size and spread. The test is set so that about 1 run in 20, at most, reports a split where there is none.`;
}

const heatMaps =
  "A heat map shows which parts of an image raised the classifier’s score for the class, and which lowered it. It tells how the classifier sees the class, and not what is true of it.";

export function Method({ result: { describe, subclasses, compare } }: { result: Result }) {
  const terms = Object.entries({
    "Images and phrases": (describe ?? compare ?? subclasses?.view === "embedding") && encoding,
    "Field marks": describe && marksMethod(describe),
    Subclasses: subclasses && subclassMethod(subclasses),
    "Heat maps": subclasses?.heat_maps && heatMaps,
  }).filter(([, text]) => text);
  if (terms.length === 0) return null;
  return (
    <Section title="How it works">
      <dl class="explained">
        {terms.flatMap(([term, text]) => [<dt key={term}>{term}</dt>, <dd key={`${term}=`}>{text}</dd>])}
      </dl>
    </Section>
  );
}
