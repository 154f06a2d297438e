// How the user's classifier treats the groups.

import type { Group, Hash, JudgedClass, ModelSummary, Subclasses } from "../data";
import { counted, percent, whole } from "../format";
import { usePage } from "../page";
import { Balance } from "../parts/Balance";
import { Heat, HeatKey } from "../parts/Heat";
import { Pictures } from "../parts/Pictures";

const explainers: Partial<Record<string, string>> = {
  deepshap: "DeepSHAP",
  lime: "LIME",
  loo: "leaving one part out",
};

export function modelSentence(model: ModelSummary, { view, group_by: groupBy }: Subclasses): string {
  const who = model.name ? `Your classifier, ${model.name},` : "A small classifier that this run trained";
  const layer = model.layer && `, at the layer “${model.layer}”`;
  const sought: Partial<Record<string, string>> = {
    explanations: `Groups were sought in its reasons (worked out by ${explainers[model.explainer] ?? model.explainer}${layer}), so they show how it sees each class.`,
    activations: `Groups were sought in its inner numbers${layer}, so they show how it sees each class.`,
  };
  return [
    model.accuracy === null
      ? `${who} has no output that is one of these labels.`
      : `${who} gets ${percent(model.accuracy)} of ${counted(model.images, "image")} right.`,
    model.accuracy !== null &&
      !model.held_out &&
      "The data names no test images, so it may have been trained on these, which would flatter its accuracy here and in each group.",
    sought[view],
    groupBy === "predicted" && "A class here is the images that it gives that label.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** "" unless the gap is more than chance would give. */
export function unequalAccuracy({ treatment, groups, best_split: sides }: JudgedClass): string {
  const shares = [...groups, ...sides].flatMap((group) => group.model_accuracy ?? []);
  if (!treatment?.accuracy_differs || shares.length < 2) return "";
  return `The classifier gets ${percent(Math.min(...shares))} of one group right, against ${percent(Math.max(...shares))} of another.`;
}

export function Treatment({ entry }: { entry: JudgedClass }) {
  if (!entry.treatment) return null;
  const { explained_differently: differently, accuracy_differs: unequal } = entry.treatment;
  return (
    <p class={unequal ? "notice caution" : "notice plain"}>
      <b>The classifier</b>
      <span>
        {unequalAccuracy(entry) || "Its accuracy is not clearly different between these groups."}{" "}
        {differently !== null &&
          `It rests on ${differently ? "different" : "much the same"} evidence in each.`}
      </span>
    </p>
  );
}

export const modelAccuracy = ({ model_accuracy: share, model_images: images = 0 }: Group) =>
  typeof share === "number" && `the classifier gets ${percent(share)} of ${whole(images)} right`;

/** Those of some images that have a heat map, each under it. */
export function HeatMaps({ hashes, of, columns }: { hashes: Hash[]; of: string; columns: number }) {
  const { heatMaps } = usePage();
  return (
    <Pictures
      hashes={hashes.filter((hash) => heatMaps?.images[hash])}
      of={`Heat map of a member of ${of}`}
      columns={columns}
      overlay={(hash) => <Heat map={heatMaps?.images[hash]} />}
      caption={
        <>
          What the classifier goes by: <HeatKey />
        </>
      }
    />
  );
}

/** Where the classifier looks in a group: on average, and in some of its members. */
export function ModelRow({ group, title }: { group: Group; title: string }) {
  const { heatMaps } = usePage();
  const members = [...new Set([...group.typical, ...group.random])].filter((hash) => heatMaps?.images[hash]);
  return (
    <>
      {(group.heat_map !== undefined || members.length > 0) && (
        <div class="members heated">
          {group.heat_map && (
            <figure class="pictures" style={{ "--columns": 2 }}>
              <div class="picture mean" role="img" aria-label={`The mean heat map of ${title}`}>
                <Heat map={group.heat_map} />
              </div>
              <figcaption>Mean heat map</figcaption>
            </figure>
          )}
          <HeatMaps hashes={members} of={title} columns={8} />
        </div>
      )}
      {group.columns?.length ? (
        <div class="columns">
          <p class="caption">The columns that count most for the classifier in this group</p>
          <Balance
            sides={["against the class", "for the class"]}
            items={group.columns.map(({ name, relevance }) => ({ name, value: relevance }))}
          />
        </div>
      ) : null}
    </>
  );
}
