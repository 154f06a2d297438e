import { counted, listed, whole } from "../format";
import { usePage } from "../page";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";
import type { Decision } from "./decisions";
import { decisionsFile, download, relabelledCsv } from "./files";
import { groupTitle } from "./imageSet";
import type { Relabelling } from "./relabelling";
import { type Review, useReview } from "./review";

function sentence(now: Relabelling, decision: Decision): string {
  if (decision.action === "move") {
    const [row] = decision.images.flatMap((hash) => now.images.find(hash));
    const label = "label" in decision ? decision.label : row && now.label(row);
    return `Move ${counted(decision.images.length, "image")} to “${label ?? "another group"}”`;
  }
  const claims = now.claims.filter((claim) => claim.decision === decision);
  const groups = listed(
    claims.map(({ group, images }) => (group ? groupTitle(group) : counted(images.length, "named image"))),
  );
  if (decision.action === "reject") return `Reject ${groups}: it keeps its old label`;
  return `${decision.action === "merge" ? "Merge" : "Rename"} ${groups} as “${decision.label}”`;
}

function DecisionRow({ review, decision }: { review: Review; decision: Decision }) {
  const now = review.now();
  const text = sentence(now, decision);
  const named =
    decision.action === "merge" ? decision.groups.flatMap((list) => list.slice(0, 3)) : decision.images;
  const warning = now.warnings.get(decision);
  return (
    <li class="card decision">
      <div>
        <p>{text}</p>
        {typeof decision.note === "string" && <p class="caption">{decision.note}</p>}
        {warning && <p class="caption fault">{warning}</p>}
      </div>
      <div>
        <Pictures
          hashes={named.flatMap((hash) => now.images.find(hash)[0]?.hash ?? [])}
          of={text}
          columns={6}
        />
      </div>
      <button
        aria-label={`Remove: ${text}`}
        onClick={() => review.decide(now.decisions.filter((other) => other !== decision))}
      >
        Remove
      </button>
    </li>
  );
}

/** For each new label, how many images it takes from each old one. */
function tally(now: Relabelling): [string, Map<string, number>][] {
  const labels = new Map<string, Map<string, number>>();
  for (const row of now.images.rows) {
    const sources = labels.get(now.label(row)) ?? new Map<string, number>();
    labels.set(now.label(row), sources.set(row.oldLabel, (sources.get(row.oldLabel) ?? 0) + 1));
  }
  return [...labels].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

function NewLabels({ now }: { now: Relabelling }) {
  const labels = tally(now);
  const rowOf = ([label, sources]: (typeof labels)[number]) => [
    label,
    whole([...sources.values()].reduce((total, count) => total + count)),
    sources.size > 1
      ? listed([...sources].map(([old, count]) => `${old} (${whole(count)})`))
      : [...sources.keys()].join(),
  ];
  return (
    <Section
      title={`${counted(now.images.oldLabels.length, "label")} in, ${whole(labels.length)} out`}
      lead="Each group that was firmly found gets a label of its own, unless you reject it. An unsure one does only if you rename it."
    >
      <div class="card">
        <Paged items={labels} step={30}>
          {(shown) => (
            <Table label="New labels" columns={["New label", "Images", "From"]} rows={shown.map(rowOf)} />
          )}
        </Paged>
      </div>
    </Section>
  );
}

function Downloads({ now }: { now: Relabelling }) {
  const json = () => `${JSON.stringify(decisionsFile(now.decisions), null, 1)}\n`;
  const outside = now.images.rows.filter(({ path }) => path.startsWith(".../")).length;
  return (
    <div class="card-grid downloads">
      <div class="card">
        <button class="primary" onClick={() => download("decisions.json", "application/json", json())}>
          Download decisions.json
        </button>
        <p class="quiet">
          {usePage().backend
            ? "A copy of the file that is saved beside the run. "
            : "Put it in the run’s folder, or mail it to whoever has that. "}
          <code>fieldmark export</code> applies it to all the data, with your own columns, and it outlasts a
          rerun.
        </p>
      </div>
      <div class="card">
        <button class="primary" onClick={() => download("relabelled.csv", "text/csv", relabelledCsv(now))}>
          Download relabelled.csv
        </button>
        <p class="quiet">
          The {counted(now.images.rows.length, "image")} of this run, with their old and new labels, for a
          spreadsheet. Paths start from the data’s folder.
        </p>
        {outside > 0 && (
          <p class="caption fault">
            A report does not say where a file outside that folder lies, so the table has “.../” and a name
            alone for {counted(outside, "image")}. <code>fieldmark export</code> gives the whole paths.
          </p>
        )}
      </div>
    </div>
  );
}

const unreadable =
  "The run’s decisions.json cannot be read, so none of it is shown here. “fieldmark export” says what is wrong.";

export function DecisionsView({ readable }: { readable: boolean }) {
  const review = useReview();
  if (!review) return null;
  const now = review.now();
  return (
    <>
      <Intro
        title="Your decisions"
        lead="You have the last word. Rename, merge or reject a group under “Subclasses”, or open any picture to move it. Your files are never changed."
      />
      <Notices warnings={readable ? [] : [unreadable]} />
      <Downloads now={now} />
      <Section
        title={now.decisions.length > 0 ? counted(now.decisions.length, "decision") : "No decisions yet"}
      >
        <Paged items={now.decisions} step={30}>
          {(shown) => (
            <ol class="findings">
              {shown.map((decision, index) => (
                <DecisionRow key={index} review={review} decision={decision} />
              ))}
            </ol>
          )}
        </Paged>
      </Section>
      <NewLabels now={now} />
    </>
  );
}
