import { whole } from "../format";
import { Notices } from "../parts/Notices";
import { Intro } from "../parts/Section";
import { Table } from "../parts/Table";
import type { OpenRun } from "./api";
import { apiUrl } from "./client";

const contents = new Map([
  ["result.json", "Settings, figures and findings"],
  ["classifier.json", "The marks and their weights"],
  ["decisions.json", "Your corrections"],
  ["images.csv", "A row for each image"],
  ["checkpoint.json", "The best marks so far, of a search that was stopped"],
  ["pairs.csv", "A row for each merged pair and recipe"],
  ["thumbnails.json", "The report’s small pictures"],
]);

const size = (bytes: number) =>
  bytes < 1e6 ? `${whole(Math.ceil(bytes / 1e3))} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

const lostData =
  "The run’s image files were not found, so only the report’s own small pictures are shown. If they have moved, start fieldmark serve again with --data naming their folder.";

export function Files({ run }: { run: OpenRun }) {
  const rows = run.files.map(({ name, bytes }) => [
    <a key={name} href={apiUrl("file", { name })}>
      {name}
    </a>,
    contents.get(name),
    size(bytes),
  ]);
  const report = [
    <a key="report" href={apiUrl("report")}>
      report.html
    </a>,
    "One file to mail, made now with your decisions",
    "",
  ];
  return (
    <>
      <Intro
        title="Files"
        lead="The run’s raw JSON and tables, as they are stored. Unlike the report, they can name folders on this machine."
      />
      <Notices notes={run.pictures === "lost" ? [lostData] : []} />
      <div class="card">
        <Table label="The run’s files" columns={["File", "Holds", "Size"]} rows={[report, ...rows]} />
      </div>
    </>
  );
}
