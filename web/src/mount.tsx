import { render } from "preact";
import { App } from "./App";
import type { Backend } from "./backend";
import type { Report } from "./data";
import { sourceName } from "./queries";
import "./style.css";

/** Shows a run in `root`, offline or with a server behind it. */
export function mount(root: HTMLElement, report: Report, backend?: Backend) {
  // Rendering from the top is synchronous, so the page is complete before the browser lays it out for paper.
  const show = (printing: boolean) =>
    render(<App report={report} backend={backend} printing={printing} />, root);
  addEventListener("beforeprint", () => show(true));
  addEventListener("afterprint", () => show(false));
  document.title = `${sourceName(report.result)} · fieldmark report`;
  root.replaceChildren();
  show(false);
}
