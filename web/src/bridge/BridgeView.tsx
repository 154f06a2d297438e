import { useState } from "preact/hooks";
import type { Bridge } from "../data";
import { counted, percent, whole } from "../format";
import { Choice } from "../parts/Choice";
import { Grid, type GridCell } from "../parts/Grid";
import { Meter } from "../parts/Meter";
import { Notices } from "../parts/Notices";
import { Pictures } from "../parts/Pictures";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";

type Pair = Bridge["pairs"][number];

const clusterings: Partial<Record<string, string>> = {
  default: "fieldmark’s search",
  paper: "The paper’s recipe",
  mixture: "A mixture",
};

/** From a name such as "paper" or "paper-pixels". */
function recipeTitle(name: string): string {
  const [cluster = "", view = "explanations"] = name.split("-");
  return `${clusterings[cluster] ?? cluster}, on ${view === "pixels" ? "the inputs" : view}`;
}

const isSamePair = (one: Pair, other: Pair) => one.a === other.a && one.b === other.b;

const Match = ({ ari }: { ari: number }) => <Meter share={Math.max(ari, 0)} text={ari.toFixed(2)} />;

function PairDetail({ part, pair }: { part: Bridge; pair: Pair }) {
  const examples = (name: string) => (
    <Pictures
      hashes={part.examples?.[part.classes.indexOf(name)] ?? []}
      of={name}
      caption={name}
      columns={2}
    />
  );
  return (
    <div class="pair-detail" aria-live="polite">
      <h3>
        {pair.a} merged with {pair.b}
      </h3>
      <div class="sides">
        {examples(pair.a)}
        {examples(pair.b)}
      </div>
      <Table
        label="This pair"
        columns={["Method", "Match", "Rank"]}
        rows={part.pairs
          .filter((other) => isSamePair(other, pair))
          .map(({ recipe, ari, rank }) => [recipeTitle(recipe), ari.toFixed(2), rank])}
      />
      <p class="caption">
        Rank 1 means that the merged class stood out most of all the classes. The classifier trained on the
        merged labels got {percent(pair.model_accuracy)} right.
      </p>
    </div>
  );
}

function PairGrid({ part }: { part: Bridge }) {
  const titles = part.recipes.map(({ name }) => recipeTitle(name));
  const [title, setTitle] = useState(titles[0] ?? "");
  const [picked, pick] = useState<Pair>();
  const pairs = part.pairs
    .filter(({ recipe }) => recipeTitle(recipe) === title)
    .sort((x, y) => x.ari - y.ari);
  const chosen = picked ?? pairs[0];
  const cellAt = (row: string, column: string): GridCell | undefined => {
    const pair = pairs.find(({ a, b }) => (a === row && b === column) || (a === column && b === row));
    return (
      pair && {
        text: pair.ari.toFixed(2).replace(/^-?0/, ""),
        label: `${row} merged with ${column}: ${pair.ari.toFixed(2)}`,
        tone: pair.ari < 0.5 ? "wrong" : "right",
        depth: Math.min(2 * Math.abs(pair.ari - 0.5), 1),
        chosen: chosen !== undefined && isSamePair(pair, chosen),
        choose: () => pick(pair),
      }
    );
  };
  const names = part.classes.filter((name) => part.pairs.some(({ a, b }) => a === name || b === name));
  return (
    <Section
      title="Pair by pair"
      lead="Blue pairs were found again, and orange ones, with a match under 0.5, were not. Choose a cell to see its pair."
    >
      <div class="fields">
        <Choice label="Method" options={titles} value={title} choose={setTitle} />
      </div>
      <div class="card confusions">
        <Grid label="Merged pairs" names={names} cellAt={cellAt} />
        {chosen && <PairDetail part={part} pair={chosen} />}
      </div>
    </Section>
  );
}

export function BridgeView({ part }: { part: Bridge }) {
  const { found = 0, pairs = 0 } = part.recipes[0] ?? {};
  return (
    <>
      <Intro
        title={`${whole(found)} of ${counted(pairs, "merged pair")} ${found === 1 ? "was" : "were"} found again`}
        lead="This is a rehearsal. Two classes at a time were given one label, and the search for subclasses had to part them again. It shows what sort of hidden group could be found in these images, and what would go unseen."
      />
      <Notices notes={part.notes} />
      <div class="card">
        <Table
          label="Methods"
          columns={[
            "Method",
            "Mean match",
            "Found again",
            "Merged class ranked first",
            "Other classes split",
          ]}
          rows={part.recipes.map((recipe) => [
            recipeTitle(recipe.name),
            <Match ari={recipe.mean_ari} />,
            `${whole(recipe.found)} of ${whole(recipe.pairs)}`,
            `${whole(recipe.ranked_first)} of ${whole(recipe.pairs)}`,
            whole(recipe.others_split),
          ])}
        />
        <p class="caption">
          The <b>match</b> (adjusted Rand index) is 1 where the groups found are the two classes exactly, and
          0 where they are no better than chance. A pair is <b>found again</b> at 0.5 or more; the headline is
          the first method’s. <b>Other classes split</b> counts, over all pairs, the classes that were divided
          though not merged: rightly or not.
        </p>
      </div>
      <PairGrid part={part} />
    </>
  );
}
