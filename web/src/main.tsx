import { render } from "preact";
import { App } from "./App";
import type { Report } from "./data";
import { sourceName } from "./queries";
import "./style.css";

function start(root: HTMLElement, report: Report) {
  // Rendering from the top is synchronous, so the page is complete before the browser lays it out for paper.
  const show = (printing: boolean) => render(<App report={report} printing={printing} />, root);
  addEventListener("beforeprint", () => show(true));
  addEventListener("afterprint", () => show(false));
  document.title = `${sourceName(report.result)} · fieldmark report`;
  root.replaceChildren();
  show(false);
}

const root = document.getElementById("app");
const data = document.getElementById("data");
if (root && data) start(root, JSON.parse(data.textContent) as Report);
