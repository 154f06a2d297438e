import { render } from "preact";
import type { Backend } from "../backend";
import { mount } from "../mount";
import { Intro } from "../parts/Section";
import type { View } from "../views";
import type { OpenRun, RunList } from "./api";
import { Classify } from "./Classify";
import { apiUrl, ask, currentRun, messageOf, pageUrl, sending } from "./client";
import { Files } from "./Files";
import { Failure } from "./Outcome";
import { Recluster } from "./Recluster";
import { Frame, Runs } from "./Runs";
import { TryPhrase } from "./TryPhrase";
import "./live.css";

function liveViews(run: OpenRun): View[] {
  const { describe, subclasses } = run.report.result;
  const example = describe?.classes.flatMap((entry) => entry.marks)[0]?.text ?? "a long tail";
  const views: View[] = [
    {
      name: "recluster",
      title: "Cluster again",
      content: subclasses && <Recluster part={subclasses} />,
    },
    { name: "phrase", title: "Try a phrase", content: describe && <TryPhrase example={example} /> },
    { name: "classify", title: "Classify", content: describe && <Classify /> },
    { name: "files", title: "Files", content: <Files run={run} /> },
  ];
  return views.filter((view) => view.content !== undefined);
}

function backendOf(run: OpenRun): Backend {
  let { revision } = run;
  return {
    home: pageUrl(),
    views: liveViews(run),
    imageUrl: (hash, size) => (run.pictures === "found" ? apiUrl("image", { hash, size }) : undefined),
    async saveDecisions(file) {
      ({ revision } = await ask<{ revision: string }>("decisions", { revision }, sending("PUT", file)));
    },
  };
}

async function start(root: HTMLElement) {
  if (currentRun === null) {
    render(<Runs list={await ask<RunList>("runs")} />, root);
  } else {
    const run = await ask<OpenRun>("run");
    mount(root, run.report, backendOf(run));
  }
}

function showFailure(root: HTMLElement, failure: unknown) {
  render(
    <Frame>
      <Intro title="This cannot be opened" lead={<a href={pageUrl()}>All runs</a>} />
      <Failure message={messageOf(failure)} />
    </Frame>,
    root,
  );
}

const root = document.getElementById("app");
if (root) {
  root.replaceChildren();
  start(root).catch((failure: unknown) => showFailure(root, failure));
}
