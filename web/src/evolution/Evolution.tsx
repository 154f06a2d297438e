import { dot, gridY, line, type PlotOptions } from "@observablehq/plot";
import { useMemo } from "preact/hooks";
import type { Description, MarkedClass } from "../data";
import { percent, whole } from "../format";
import { Chart } from "../parts/Chart";
import { ClassCard } from "../parts/ClassCard";
import { Disclosure } from "../parts/Disclosure";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Search } from "../parts/Search";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import { marksWarnings } from "../queries";
import { type Snapshot, snapshotsOf, turningPoints } from "./snapshots";

const endings = {
  complete: "",
  converged: "It stopped when it no longer improved.",
  generations: "It stopped at its limit of rounds, and might have improved further.",
  budget: "It stopped when its budget of requests ran out, and might have improved further.",
};

function curve(snapshots: Snapshot[], value: (entry: Snapshot) => number, y: PlotOptions["y"]): PlotOptions {
  const points = snapshots.map((entry) => ({ round: entry.round, value: value(entry) }));
  return {
    height: 170,
    marginLeft: 44,
    marginBottom: 36,
    style: { fontSize: "12px", fontFamily: "inherit" },
    x: {
      label: "Round",
      labelAnchor: "center",
      labelArrow: false,
      inset: 12,
      tickSize: 0,
      ticks: points.length > 8 ? 6 : points.map(({ round }) => round),
      tickFormat: "d",
    },
    y: { label: null, tickSize: 0, ticks: 4, zero: true, nice: true, ...y },
    marks: [
      gridY({ ticks: 4 }),
      line(points, { x: "round", y: "value", stroke: "var(--accent)", strokeWidth: 2 }),
      dot(points.length > 30 ? [] : points, { x: "round", y: "value", fill: "var(--accent)", r: 3.5 }),
    ],
  };
}

function Progress({ snapshots }: { snapshots: Snapshot[] }) {
  const charts = useMemo(
    () => ({
      "Training images right": curve(snapshots, (entry) => entry.training_accuracy, {
        domain: [0, 1],
        tickFormat: percent,
      }),
      "Loss, which the search lowers": curve(snapshots, (entry) => entry.loss, {}),
    }),
    [snapshots],
  );
  return (
    <div class="card">
      <div class="sides stacking">
        {Object.entries(charts).map(([title, options]) => (
          <div key={title}>
            <p>
              <b>{title}</b>
            </p>
            <Chart label={`${title}, round by round, as in the table`} options={options} />
          </div>
        ))}
      </div>
      <Disclosure title="The figures of each round">
        <Table
          label="Rounds of the search"
          columns={["Round", "Stage", "Phrases tried so far", "Marks kept", "Training accuracy", "Loss"]}
          rows={snapshots.map((entry) => [
            entry.round,
            entry.title,
            whole(entry.phrases_tried),
            whole(entry.marks.flat().length),
            percent(entry.training_accuracy),
            entry.loss.toFixed(3),
          ])}
        />
      </Disclosure>
    </div>
  );
}

function Lineage({ entry, label, steps }: { entry: MarkedClass; label: number; steps: Snapshot[] }) {
  const textsAt = (step: number) => steps[step]?.marks[label];
  const phrase = (step: number) => (text: string, index: number) => {
    const isNew = textsAt(step - 1)?.includes(text) === false;
    const isDropped = textsAt(step + 1)?.includes(text) === false;
    return (
      <li key={index} class={isNew ? "new" : undefined}>
        {isNew && <span class="unseen">new: </span>}
        {isDropped ? <del>{text}</del> : text}
      </li>
    );
  };
  return (
    <ClassCard
      name={entry.name}
      heading="h3"
      subtitle={steps.length === 1 && "Its first marks were never bettered."}
    >
      <div class="lineage">
        <Pictures hashes={entry.examples} of={`Typical ${entry.name}`} columns={1} />
        <ol>
          {steps.map((snapshot, step) => (
            <li key={step}>
              <p class="caption">
                <b>Round {snapshot.round}</b> {snapshot.title}
              </p>
              <ul>{textsAt(step)?.map(phrase(step))}</ul>
            </li>
          ))}
        </ol>
      </div>
    </ClassCard>
  );
}

export function Evolution({ part }: { part: Description }) {
  const snapshots = useMemo(() => snapshotsOf(part.history), [part]);
  const lineages = useMemo(
    () =>
      part.classes
        .map((entry, label) => ({ entry, label, steps: turningPoints(snapshots, label, 4) }))
        .sort((a, b) => Number(b.steps.length > 1) - Number(a.steps.length > 1)),
    [part],
  );
  return (
    <>
      <Intro
        title="How the marks evolved"
        lead={`The search starts from some phrases, tries variations on the promising ones, and keeps what helps. ${endings[part.search?.end ?? "complete"]} These figures are from the images that it learned from, so they tend to run higher than the test’s.`}
      />
      <Notices warnings={marksWarnings(part)} />
      <Progress snapshots={snapshots} />
      <Section
        title="Class by class"
        lead="Each step is a round in which the class’s marks changed. A phrase with a plus is new since the step before, and one that is struck out is gone by the next."
      >
        <Search items={lineages} label="Find a class" textsOf={({ entry }) => [entry.name]}>
          {(found) => (
            <Paged items={found} step={12} nameOf={({ entry }) => entry.name}>
              {(shown) => shown.map((lineage) => <Lineage key={lineage.label} {...lineage} />)}
            </Paged>
          )}
        </Search>
      </Section>
    </>
  );
}
