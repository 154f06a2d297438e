import { dot, gridX, type PlotOptions, ruleX, ruleY, text } from "@observablehq/plot";
import type { Accuracy, Control, Estimate, Evaluation } from "../data";
import { difference, interval, percent } from "../format";
import { Chart } from "../parts/Chart";
import { Table } from "../parts/Table";

type Contender = Accuracy & { name: string; colour: string };

const contendersOf = (evaluation: Evaluation): Contender[] => [
  { ...evaluation, name: "Field marks", colour: "var(--accent)" },
  { ...evaluation.controls.nonsense, name: "Nonsense words", colour: "var(--quiet)" },
  { ...evaluation.controls.probe, name: "Linear probe", colour: "var(--quiet)" },
];

function intervalPlot(contenders: Contender[], chance: number): PlotOptions {
  const rows = contenders.map(({ name, colour, accuracy }) => ({ name, colour, ...accuracy }));
  return {
    height: 210,
    marginLeft: 116,
    marginRight: 24,
    marginTop: 24,
    style: { fontSize: "13px", fontFamily: "inherit" },
    color: { type: "identity" },
    x: { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: percent, tickSize: 0, label: null },
    y: { domain: rows.map((row) => row.name), tickSize: 0, label: null },
    marks: [
      gridX([0, 0.25, 0.5, 0.75, 1]),
      ruleX([chance], { strokeDasharray: "3 4" }),
      text([chance], { x: chance, text: () => `guessing: ${percent(chance)}`, frameAnchor: "top", dy: -18 }),
      ruleY(rows, { y: "name", x1: "low", x2: "high", stroke: "colour", strokeWidth: 3 }),
      dot(rows, { y: "name", x: "value", fill: "colour", r: 6 }),
      text(rows, {
        y: "name",
        x: "value",
        text: rows.map((row) => percent(row.value)),
        dy: -16,
        fontWeight: 600,
        fill: "currentColor",
        stroke: "var(--card)",
      }),
    ],
  };
}

const comparison = (control: Control) => `The marks are ${difference(control.marks_minus_control)}.`;

const cell = (estimate: Estimate) => (
  <>
    <b>{percent(estimate.value)}</b> <span class="quiet unbroken">({interval(estimate)})</span>
  </>
);

/** The marks' accuracy beside that of the two controls. */
export function Controls({ evaluation }: { evaluation: Evaluation }) {
  const contenders = contendersOf(evaluation);
  return (
    <div class="card contenders">
      <div>
        <Chart
          label="Accuracy of the marks and of two controls, as in the table"
          options={intervalPlot(contenders, evaluation.chance)}
        />
        <Table
          label="Accuracy"
          columns={["With 95% intervals", "All images", "Classes counting equally"]}
          rows={contenders.map((entry) => [entry.name, cell(entry.accuracy), cell(entry.balanced_accuracy)])}
        />
      </div>
      <dl class="explained">
        <dt>Nonsense words</dt>
        <dd>
          Made-up words, chosen and weighted in the same way. They often score well, so accuracy alone does
          not show that a phrase is true. <b>{comparison(evaluation.controls.nonsense)}</b>
        </dd>
        <dt>Linear probe</dt>
        <dd>
          A classifier that uses all that the image model sees, and no words. It is about the best that
          phrases could do. <b>{comparison(evaluation.controls.probe)}</b>
        </dd>
        <dt>Margin</dt>
        <dd>
          On average the chosen class leads the runner-up by {Math.round(100 * evaluation.margin.probability)}{" "}
          points of probability, or {evaluation.margin.score.toFixed(2)} in score.
        </dd>
      </dl>
    </div>
  );
}
