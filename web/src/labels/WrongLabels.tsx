import type { Hash, Result, Subclasses, Suspect } from "../data";
import { moved, renamed } from "../decide/edits";
import { useReview } from "../decide/review";
import { counted } from "../format";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Section } from "../parts/Section";
import { Tag } from "../parts/Tag";
import { examplesOf, suspectGroup } from "../queries";

/** A suspect image or subclass. */
interface Case extends Suspect {
  name: string;
  hashes: Hash[];
  subclass?: number;
}

function casesOf(part: Subclasses): Case[] {
  const groups = part.wrong_labels.subclasses.map((suspect) => {
    const group = suspectGroup(part, suspect);
    const name = `All of group ${suspect.subclass}: ${counted(group?.images ?? 0, "image")}`;
    return { ...suspect, name, hashes: group?.typical ?? [] };
  });
  const images = part.wrong_labels.images.map((image) => ({
    ...image,
    name: image.path || "One row",
    hashes: [image.hash],
  }));
  return [...groups, ...images];
}

/** Takes the suggestion. The button stays afterwards, so that the keyboard keeps its place. */
function Relabel({ suspect }: { suspect: Case }) {
  const review = useReview();
  if (!review) return null;
  const now = review.now();
  const group = now.images.group(suspect.label, suspect.subclass ?? 0);
  const row = now.images.find(suspect.hashes[0] ?? "").find(({ oldLabel }) => oldLabel === suspect.label);
  const isDone = (group ? now.groupLabel(group) : row && now.label(row)) === suspect.looks_like;
  const relabel = () =>
    review.decide(
      group ? renamed(now, group, suspect.looks_like) : moved(now, suspect.hashes, suspect.looks_like),
    );
  return (
    <p class="actions">
      <button aria-disabled={isDone} onClick={isDone ? undefined : relabel}>
        Relabel as {suspect.looks_like}
      </button>
      <span role="status">{isDone && <Tag tone="yours">Relabelled</Tag>}</span>
    </p>
  );
}

function CaseCard({ suspect, result }: { suspect: Case; result: Result }) {
  const typical = (name: string) => (
    <Pictures
      hashes={examplesOf(result, name)}
      of={`Typical ${name}`}
      caption={`Typical ${name}`}
      columns={2}
    />
  );
  return (
    <li class="card">
      <p>
        Labelled <b>{suspect.label}</b>, looks like <b>{suspect.looks_like}</b>
      </p>
      <p class="caption">
        {suspect.name} · confidence {suspect.confidence.toFixed(2)}
      </p>
      <div class="comparison">
        <Pictures
          hashes={suspect.hashes}
          of={suspect.name}
          caption={<b>To check</b>}
          columns={Math.min(suspect.hashes.length, 2)}
        />
        {typical(suspect.label)}
        {typical(suspect.looks_like)}
      </div>
      <Relabel suspect={suspect} />
    </li>
  );
}

export function WrongLabels({ part, result }: { part: Subclasses; result: Result }) {
  const cases = casesOf(part);
  return (
    <Section
      title="Labels that look wrong"
      lead={
        cases.length > 0
          ? "Each of these looks like another class, and unlike its own. It may be mislabelled, or only unusual."
          : "None stood out. A wrong label between classes that look alike would go unseen."
      }
    >
      <Paged items={cases} step={12}>
        {(shown) => (
          <ul class="card-grid">
            {shown.map((suspect, index) => (
              <CaseCard key={index} suspect={suspect} result={result} />
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
