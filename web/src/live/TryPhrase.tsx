import { useState } from "preact/hooks";
import { counted, listed, whole } from "../format";
import { Meter } from "../parts/Meter";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import { Tag } from "../parts/Tag";
import type { PhraseTrial, RankedImage, Standing, TypedPhrase } from "./api";
import { ask, sending, useAsking } from "./client";
import { Outcome } from "./Outcome";
import { effectText, PhraseEffect } from "./PhraseEffect";

const verdicts: Record<Standing["verdict"], string> = {
  passes: "passes",
  rare: "wins too seldom",
  common: "no commoner than elsewhere",
  faint: "wins, but does not stand out",
  unjudged: "not judged",
};

const passing = (trial: PhraseTrial) =>
  trial.classes.filter((entry) => entry.verdict === "passes").map((entry) => entry.name);

const isJudged = (trial: PhraseTrial) => trial.classes.some((entry) => entry.verdict !== "unjudged");

function headline(trial: PhraseTrial) {
  if (!isJudged(trial)) return `“${trial.text}” cannot be put to the truth rule`;
  const names = passing(trial);
  return `“${trial.text}” passes the truth rule for ${names.length > 0 ? listed(names, 4) : "no class"}`;
}

function Truth({ trial }: { trial: PhraseTrial }) {
  const row = (entry: Standing) => [
    entry.name,
    <Meter key="own" share={entry.support} />,
    <Meter key="others" share={entry.support_elsewhere} pale />,
    <>
      <Tag tone={entry.verdict === "passes" ? "found" : "plain"}>{verdicts[entry.verdict]}</Tag>{" "}
      {entry.is_mark && <Tag tone="plain">already a mark</Tag>}
    </>,
  ];
  return (
    <Section
      title="Is it true?"
      lead="To be a mark, it must beat its rivals in a good share of a class’s training images, and more often than in the other classes."
    >
      <div class="card">
        <Paged items={trial.classes} step={Math.max(5, passing(trial).length)}>
          {(shown) => (
            <Table
              label="The truth rule, class by class"
              columns={["Class", "Wins in the class", "Wins elsewhere", "Truth rule"]}
              rows={shown.map(row)}
            />
          )}
        </Paged>
        <p class="caption">
          <b>Rivals{trial.slot && ` for ${trial.slot}`}:</b> {trial.rivals.join(" · ")}
        </p>
        <p class="caption">
          The rule is strict, so a true phrase can fail. A rival that says nearly the same takes some of its
          wins: try that wording too.
        </p>
      </div>
    </Section>
  );
}

function Ranked({ title, images }: { title: string; images: RankedImage[] }) {
  const counts = new Map<string, number>();
  for (const { label } of images) counts.set(label, (counts.get(label) ?? 0) + 1);
  const labels = [...counts]
    .sort((one, other) => other[1] - one[1])
    .map(([label, count]) => `${label} (${count})`);
  return (
    <div class="card ranked">
      <h3>{title}</h3>
      <Pictures hashes={images.map((image) => image.hash)} of={title} columns={8} rows={2} />
      <p class="caption">Labelled {listed(labels)}.</p>
    </div>
  );
}

function Trial({ trial }: { trial: PhraseTrial }) {
  const { ranking, kind } = trial;
  const unjudged =
    "It has a negation, which the encoder does not hear, or it reads as being about the photo. Name something that the subject has.";
  const context = "This phrase is about the photo, and not about its subject.";
  return (
    <>
      {trial.effect && <p class="lead">{effectText(trial.effect)}</p>}
      <Notices
        warnings={isJudged(trial) ? [] : [unjudged]}
        notes={[...(kind === "context" ? [context] : []), ...trial.notes]}
      />
      <Section
        title="How it ranks the images"
        lead={`All ${whole(ranking.images)}, scored against “${trial.prompt}”. If the first do not show what you meant, the encoder reads the phrase differently.`}
      >
        <Ranked
          title={`The best ${counted(ranking.strongest.length, "match", "matches")}`}
          images={ranking.strongest}
        />
        <Ranked title={`The worst ${whole(ranking.weakest.length)}`} images={ranking.weakest} />
      </Section>
      {isJudged(trial) && <Truth trial={trial} />}
      <PhraseEffect trial={trial} />
    </>
  );
}

export function TryPhrase({ example }: { example: string }) {
  const [text, setText] = useState("");
  const [alternatives, setAlternatives] = useState("");
  const [asWritten, setAsWritten] = useState(false);
  const [asked, start] = useAsking<PhraseTrial>();
  const submit = (event: Event) => {
    event.preventDefault();
    const typed: TypedPhrase = {
      text,
      alternatives: alternatives.split(";").filter((part) => part.trim() !== ""),
      as_written: asWritten,
    };
    start(() => ask("phrase", {}, sending("POST", typed)));
  };
  return (
    <>
      <Intro
        title="Try a phrase"
        lead="Name a feature that you would look for. See which images have it, whether it is true of a class, and what it adds to the marks. The run stays as it is."
      />
      <form class="card" onSubmit={submit}>
        <div class="fields">
          <label class="wide">
            Phrase
            <input
              required
              value={text}
              placeholder={`such as: ${example}`}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          </label>
          <label class="wide">
            Alternatives, if any, with ; between
            <input
              value={alternatives}
              placeholder="what could be true in its place"
              onInput={(event) => setAlternatives(event.currentTarget.value)}
            />
          </label>
          <button class="primary">Try it</button>
        </div>
        <label class="caption">
          <input
            type="checkbox"
            checked={asWritten}
            onChange={(event) => setAsWritten(event.currentTarget.checked)}
          />{" "}
          Score my words as they are. Otherwise the subject comes first, as in “a bird with …”
        </label>
      </form>
      <Outcome
        asked={asked}
        waiting="Scoring the images. The first phrase also loads the encoder…"
        headline={headline}
      >
        {(trial) => <Trial trial={trial} />}
      </Outcome>
    </>
  );
}
