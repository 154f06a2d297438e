import { counted, listed, percent } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Search } from "../parts/Search";
import { Section } from "../parts/Section";
import { groupColour, Swatch } from "../parts/Swatch";
import { Tag } from "../parts/Tag";
import type { Cluster, ClusteredClass } from "./api";

export const divides = (entry: ClusteredClass) => entry.group_count > 1;

function ClusterCard({ entry }: { entry: ClusteredClass }) {
  const shown: (Cluster & { title: string; group: number })[] = entry.groups.map((cluster, index) => ({
    ...cluster,
    title: `Group ${index + 1}`,
    group: index,
  }));
  if (entry.noise.images > 0) shown.push({ ...entry.noise, title: "In no group", group: -1 });
  const hidden = entry.group_count - entry.groups.length;
  const subtitle = (
    <>
      {counted(entry.images, "image")}, {counted(entry.group_count, "group")}{" "}
      {!entry.tested && <Tag tone="caution">no guarantee</Tag>}
    </>
  );
  return (
    <ClassCard name={entry.name} heading="h3" subtitle={subtitle}>
      <div class="cluster-bar" aria-hidden="true">
        {shown.map(({ title, images, group }) => (
          <span
            key={title}
            style={{ width: `${(100 * images) / entry.images}%`, background: groupColour(group) }}
          />
        ))}
      </div>
      <ul class="clusters">
        {shown.map(({ title, images, random, group }) => (
          <li key={title}>
            <p>
              <Swatch group={group} /> <b>{title}</b>{" "}
              <span class="quiet">
                {counted(images, "image")}, {percent(images / entry.images)}
              </span>
            </p>
            <Pictures hashes={random} of={`${entry.name}: ${title}`} columns={4} />
          </li>
        ))}
      </ul>
      {hidden > 0 && <p class="caption">And {counted(hidden, "smaller group")}, which the CSV file has.</p>}
    </ClassCard>
  );
}

/** The classes that are not in one piece, those that divide first. */
export function ClusterCards({ classes }: { classes: ClusteredClass[] }) {
  const isWhole = (entry: ClusteredClass) => !divides(entry) && entry.noise.images === 0;
  const shown = classes.filter((entry) => !isWhole(entry));
  shown.sort((one, other) => Number(divides(other)) - Number(divides(one)));
  const whole = classes.filter(isWhole).map((entry) => entry.name);
  return (
    <>
      {shown.length > 0 && (
        <Section title="The groups" lead="Pictures are random members.">
          <Search items={shown} label="Find a class" textsOf={(entry) => [entry.name]}>
            {(found) => (
              <Paged items={found} step={8}>
                {(entries) => entries.map((entry) => <ClusterCard key={entry.name} entry={entry} />)}
              </Paged>
            )}
          </Search>
        </Section>
      )}
      {whole.length > 0 && <p class="quiet">In one piece: {listed(whole, 30)}.</p>}
    </>
  );
}
