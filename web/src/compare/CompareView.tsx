import type { ComparedMethod, Comparison } from "../data";
import { counted, difference, duration, interval, percent } from "../format";
import { Choice } from "../parts/Choice";
import { Notices } from "../parts/Notices";
import { Range } from "../parts/Range";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import { Tag } from "../parts/Tag";
import { useChosenClasses } from "../route";

type Row = Comparison["rows"][number];

export const methodsRun = (part: Comparison) => part.rows.filter((row) => row.ran);

export const isOurs = (row: Row) => row.method === "ours";

function MethodName({ row }: { row: Row }) {
  const details = [
    row.ran && row.templates !== null && (row.templates ? "with templates" : "no templates"),
    row.ran && row.mutator && `phrases by ${row.mutator}${row.model && ` (${row.model})`}`,
  ];
  return (
    <>
      {isOurs(row) ? <b>{row.title}: field marks</b> : row.title}{" "}
      {row.uses_class_names && <Tag tone="caution">knows the names</Tag>}
      <p class="caption">{details.filter(Boolean).join(" · ")}</p>
    </>
  );
}

const figures = (row: ComparedMethod, chance: number) => [
  <MethodName row={row} />,
  <Range estimate={row.accuracy} chance={chance} pale={!isOurs(row)} />,
  <span class="unbroken">
    <b>{percent(row.accuracy.value)}</b>
    <p class="caption">{interval(row.accuracy)}</p>
  </span>,
  isOurs(row) ? "" : difference(row.ours_minus_row),
  <span class="unbroken">{Math.round(100 * row.margin.probability)} points</span>,
  <span class="unbroken">
    {duration(row.seconds)}
    {row.requests > 0 && <p class="caption">{counted(row.requests, "request")}</p>}
  </span>,
];

function Wordings({ rows }: { rows: ComparedMethod[] }) {
  const [[asked], choose] = useChosenClasses("compare");
  const names = [...new Set(rows.flatMap((row) => row.phrases.map(({ label }) => label)))];
  const name = names.find((known) => known === asked) ?? names[0];
  if (name === undefined) return null;
  return (
    <Section title="What each method says" lead="A high score does not make a phrase true, so read them too.">
      <div class="fields">
        <Choice label="Class" options={names} value={name} choose={(next) => choose([next])} />
      </div>
      <ul class="wordings">
        {rows.map((row, index) => (
          <li key={index} class="card">
            <div>
              <MethodName row={{ ...row, templates: null }} />
            </div>
            <ul>
              {row.phrases
                .find(({ label }) => label === name)
                ?.texts.map((text, place) => (
                  <li key={place}>{text}</li>
                ))}
            </ul>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function CompareView({ part }: { part: Comparison }) {
  const rows = methodsRun(part);
  const skipped = part.rows.filter((row) => !row.ran);
  return (
    <>
      <Intro
        title="Field marks beside other methods"
        lead={`All were tested on the same ${counted(part.judged_images, "image")}, which they had not learned from${part.method === "cross-validated" ? " (by cross-validation)" : ""}. A method that knows the names of the classes can draw on what the image model has read about them, which is no help with a class that is new.`}
      />
      <Notices notes={part.notes} />
      <div class="card methods">
        <Table
          label="Methods"
          columns={["Method", "Test images right", "Accuracy", "Field marks are", "Margin", "Time"]}
          rows={rows.map((row) => figures(row, part.chance))}
        />
        <p class="caption">
          Black lines are 95% intervals, and the dotted line is guessing, at {percent(part.chance)}. The{" "}
          <b>margin</b> is the chosen class’s mean lead in probability. <b>Templates</b> wrap each phrase in
          stock sentences, such as “a photo of …”.
        </p>
      </div>
      {skipped.length > 0 && (
        <Section title="Not run">
          <div class="card">
            <Table
              label="Methods not run"
              columns={["Method", "Reason"]}
              rows={skipped.map((row) => [<MethodName row={row} />, row.reason])}
            />
          </div>
        </Section>
      )}
      <Wordings
        rows={rows.filter(
          (row) => row.phrases.length > 0 && row === rows.find(({ method }) => method === row.method),
        )}
      />
    </>
  );
}
