import type { ComponentChildren } from "preact";
import { classCount, counted, duration, interval, percent, whole } from "../format";
import { Brand } from "../parts/Menu";
import { Notices } from "../parts/Notices";
import { Search } from "../parts/Search";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import type { BrokenRun, ListedRun, RunList } from "./api";
import { pageUrl } from "./client";

/** The frame of the pages that show no run. */
export function Frame({ children }: { children: ComponentChildren }) {
  return (
    <div class="lobby">
      <header>
        <Brand />
      </header>
      <main>{children}</main>
    </div>
  );
}

function Cell({ children, below }: { children: ComponentChildren; below: string }) {
  return (
    <span class="run-cell">
      <span>{children}</span> <span class="caption">{below}</span>
    </span>
  );
}

function accuracyCells({ accuracy, model_accuracy }: ListedRun) {
  return (
    <>
      {accuracy && <Cell below={`marks, ${interval(accuracy)}`}>{percent(accuracy.value)}</Cell>}
      {model_accuracy !== undefined && <Cell below="model">{percent(model_accuracy)}</Cell>}
    </>
  );
}

function findingCells({ subclasses, bridge, compared }: ListedRun) {
  return (
    <>
      {subclasses && (
        <Cell below={`${subclasses.view}, ${subclasses.cluster} method`}>
          {subclasses.split === 0
            ? "No label splits"
            : counted(subclasses.split, "label splits", "labels split")}
        </Cell>
      )}
      {bridge && (
        <Cell below={`mean ARI ${bridge.mean_ari.toFixed(2)}, ${bridge.recipe} recipe`}>
          {counted(bridge.pairs, "merged pair")}
        </Cell>
      )}
      {compared !== undefined && <Cell below="">{counted(compared, "method")} compared</Cell>}
    </>
  );
}

function timeCells({ seconds }: ListedRun) {
  return Object.entries(seconds).map(([part, { total = 0, ...stages }]) => (
    <Cell
      key={part}
      below={Object.entries(stages)
        .map(([stage, time]) => `${stage} ${duration(time)}`)
        .join(", ")}
    >
      {duration(total)} {part}
    </Cell>
  ));
}

const dateOf = (run: ListedRun) =>
  new Date(1000 * run.written).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

function Broken({ runs }: { runs: BrokenRun[] }) {
  if (runs.length === 0) return null;
  return (
    <Section title={`${counted(runs.length, "run")} that cannot be opened`}>
      <div class="card">
        <Table
          label="Runs that cannot be opened"
          columns={["Run", "Why"]}
          rows={runs.map((run) => [run.name, run.problem])}
        />
      </div>
    </Section>
  );
}

export function Runs({ list }: { list: RunList }) {
  const runs = list.runs.filter((run) => "images" in run).sort((one, other) => other.written - one.written);
  const row = (run: ListedRun) => [
    <Cell key="name" below={dateOf(run)}>
      <a href={pageUrl(run.name)}>{run.name === "." ? list.folder : run.name}</a>
    </Cell>,
    <Cell key="data" below={`${whole(run.images)} images, ${classCount(run.classes)}`}>
      {run.data}
    </Cell>,
    accuracyCells(run),
    findingCells(run),
    timeCells(run),
  ];
  return (
    <Frame>
      <Intro
        title={`${counted(runs.length, "run")} in “${list.folder}”`}
        lead={
          runs.length === 0
            ? "Make one with fieldmark run or fieldmark demo, with -o naming a folder in this one. Then reload."
            : "The newest first. Open one to read its report, record your decisions and try other settings."
        }
      />
      <Notices
        notes={
          list.complete ? [] : ["This folder is too large to search in full. Serve one nearer the runs."]
        }
      />
      {runs.length > 0 && (
        <Search items={runs} label="Find a run" textsOf={(run) => [run.name, run.data]}>
          {(found) => (
            <div class="card run-list">
              <Table
                label="Runs"
                columns={["Run", "Data", "Accuracy", "Found", "Time"]}
                rows={found.map(row)}
              />
            </div>
          )}
        </Search>
      )}
      <Broken runs={list.runs.filter((run) => "problem" in run)} />
    </Frame>
  );
}
