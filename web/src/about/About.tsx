import type { Data, LlmUse, Part, Result } from "../data";
import { duration, whole } from "../format";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import { sourceName } from "../queries";
import { Method } from "./Method";

type Fact = [name: string, value: string];

function Facts({ title, facts }: { title: string; facts: Fact[] }) {
  return (
    <div class="card">
      <h3>{title}</h3>
      <dl class="terms">
        {facts.flatMap(([name, value]) => [
          <dt key={name}>{name}</dt>,
          <dd key={`${name}=`}>{value || "–"}</dd>,
        ])}
      </dl>
    </div>
  );
}

const dataFacts = ({ data, fieldmark }: Result): Fact[] => [
  ["Images", whole(data.images)],
  ["Distinct individuals", whole(data.individuals)],
  ["Classes", whole(data.classes)],
  ["Your columns", data.columns.join(", ")],
  ["Fingerprint", data.fingerprint],
  ["fieldmark version", fieldmark],
];

const partFacts = ({ settings, seconds }: Part): Fact[] => [
  ...Object.entries(settings)
    .filter(([, value]) => String(value) !== "")
    .map(([name, value]): Fact => [`--${name}`, String(value)]),
  ...Object.entries(seconds).map(([name, value]): Fact => [`Time: ${name}`, duration(value ?? 0)]),
];

const llmFacts = (llm: Omit<LlmUse, "model">): Fact[] => [
  ["Requests", whole(llm.requests)],
  ["Failed", whole(llm.failed)],
  ["From the cache", whole(llm.cached)],
  ["Tokens sent", whole(llm.prompt_tokens)],
  ["Tokens received", whole(llm.completion_tokens)],
];

function Skipped({ skipped }: Pick<Data, "skipped">) {
  if (skipped.length === 0) return <Section title="Skipped files" lead="None." />;
  return (
    <Section title="Skipped files">
      <Paged items={skipped} step={20}>
        {(shown) => (
          <div class="card">
            <Table
              label="Skipped files"
              columns={["File", "Reason"]}
              rows={shown.map(({ path, reason }) => [path, reason])}
            />
          </div>
        )}
      </Paged>
    </Section>
  );
}

export function About({ result }: { result: Result }) {
  const { data, describe, subclasses, compare, bridge } = result;
  return (
    <>
      <Intro
        title="About this run"
        lead={`Beside this report, ${bridge ? "pairs.csv has a row for each pair" : "images.csv has a row for each image"}, and result.json has every figure.`}
      />
      <Notices notes={data.notes} />
      <Method result={result} />
      <Section title="Settings and timings">
        <div class="facts">
          <Facts title={sourceName(result)} facts={dataFacts(result)} />
          {describe && <Facts title="Field marks" facts={partFacts(describe)} />}
          {subclasses && <Facts title="Subclasses" facts={partFacts(subclasses)} />}
          {describe?.llm && <Facts title="Language model" facts={llmFacts(describe.llm)} />}
          {compare && <Facts title="Other methods" facts={partFacts(compare)} />}
          {compare?.llm && <Facts title="Language model, in other methods" facts={llmFacts(compare.llm)} />}
          {bridge && <Facts title="Merged pairs" facts={partFacts(bridge)} />}
        </div>
      </Section>
      <Skipped skipped={data.skipped} />
    </>
  );
}
