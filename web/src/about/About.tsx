import type { Data, Part, Result } from "../data";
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
  ...Object.entries(settings).map(([name, value]): Fact => [`--${name}`, String(value)]),
  ["Reading images", duration(seconds.images)],
  ["Search", duration(seconds.search)],
  ["Time in all", duration(seconds.total)],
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
  const { data, describe, subclasses } = result;
  return (
    <>
      <Intro
        title="About this run"
        lead="Beside this report, images.csv has a row for each image, and result.json has every figure."
      />
      <Notices notes={data.notes} />
      <Method result={result} />
      <Section title="Settings and timings">
        <div class="facts">
          <Facts title={sourceName(result)} facts={dataFacts(result)} />
          {describe && <Facts title="Field marks" facts={partFacts(describe)} />}
          {subclasses && <Facts title="Subclasses" facts={partFacts(subclasses)} />}
        </div>
      </Section>
      <Skipped skipped={data.skipped} />
    </>
  );
}
