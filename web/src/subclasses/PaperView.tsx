import type { PaperClusters } from "../data";
import { counted, listed, percent, sum, whole } from "../format";
import { Meter } from "../parts/Meter";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Intro, Section } from "../parts/Section";
import { Table } from "../parts/Table";

type Entry = PaperClusters["classes"][number];

const mostBars = 5;

function Histogram({ entry: { name, clusters, noise }, peak }: { entry: Entry; peak: number }) {
  const bar = (count: number, kind: string, index = 0) => (
    <span key={`${kind} ${index}`} class={kind} style={{ "--height": count / peak }}>
      {whole(count)}
    </span>
  );
  const rest = clusters.slice(mostBars);
  const sizes = clusters.length > 0 ? `clusters of ${listed(clusters.map(whole))}` : "no cluster";
  return (
    <figure>
      <div class="histogram" role="img" aria-label={`${name}: ${sizes}; ${whole(noise)} in none`}>
        {clusters.slice(0, mostBars).map((count, index) => bar(count, "cluster", index))}
        {bar(noise, "noise")}
      </div>
      <figcaption>
        <b>{name}</b> {rest.length > 0 && `and ${whole(sum(rest))} in ${rest.length} more`}
      </figcaption>
    </figure>
  );
}

/** The two figures of the Class Introspection paper: the sizes of each class's clusters, and its variance. */
export function PaperCharts({ paper }: { paper: PaperClusters }) {
  const peak = Math.max(1, ...paper.classes.flatMap(({ clusters, noise }) => [clusters[0] ?? 0, noise]));
  const byVariance = [...paper.classes].sort((a, b) => b.variance - a.variance);
  const widest = Math.max(byVariance[0]?.variance ?? 0, Number.MIN_VALUE);
  return (
    <>
      <Notices warnings={paper.warnings} />
      <Section
        title="Clusters in each class"
        lead="Each solid bar is a cluster, and the hatched bar counts the images in none. Two tall solid bars suggest that a label holds two things."
      >
        <div class="card">
          <Paged items={paper.classes} step={40}>
            {(shown) => (
              <div class="histograms">
                {shown.map((entry) => (
                  <Histogram key={entry.name} entry={entry} peak={peak} />
                ))}
              </div>
            )}
          </Paged>
        </div>
      </Section>
      <Section
        title="Variance in each class"
        lead="A class that holds two things tends to vary more than the others."
      >
        <div class="card long-meters">
          <Paged items={byVariance} step={20}>
            {(shown) => (
              <Table
                label="Variance"
                columns={["Class", "Variance"]}
                rows={shown.map(({ name, variance }) => [
                  name,
                  <Meter share={variance / widest} text={variance.toPrecision(3)} />,
                ])}
              />
            )}
          </Paged>
        </div>
      </Section>
    </>
  );
}

export function PaperView({ paper }: { paper: PaperClusters }) {
  const { eps, automatic, outliers, explained_variance: shares } = paper;
  return (
    <>
      <Intro
        title="Cluster sizes, as in the paper"
        lead={
          `The Class Introspection paper boils each image down to ${shares.length} numbers, and calls a dense clump of images a cluster. ` +
          `Here those numbers hold ${percent(sum(shares))} of the variation (${shares.map(percent).join(", ")}). ` +
          `Images closer than ${eps} count as neighbours (eps, ${automatic ? "chosen automatically" : "as you gave it"}). ` +
          (outliers > 0 ? `Left out for an unusual explanation: ${counted(outliers, "image")}.` : "")
        }
      />
      <PaperCharts paper={paper} />
    </>
  );
}
