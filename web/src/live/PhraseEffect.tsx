import { counted, difference, interval, listed } from "../format";
import { Meter } from "../parts/Meter";
import { Notices } from "../parts/Notices";
import { Section } from "../parts/Section";
import { Table } from "../parts/Table";
import type { Effect, PhraseTrial } from "./api";

export function effectText({ taken_by, offered_to, gain }: Effect) {
  if (taken_by.length === 0)
    return `Offered to ${listed(offered_to)}, it adds nothing to the present marks on the training images, and is not taken.`;
  return `Taken as a mark of ${listed(taken_by)}, it leaves the classifier ${difference(gain)}.`;
}

function warnings({ classes: [best], tries }: PhraseTrial, effect: Effect) {
  return [
    best.verdict !== "passes" &&
      "The search would refuse this phrase whatever it gains, since it does not pass the truth rule. Nonsense words raise accuracy too.",
    !effect.held_out &&
      "This run had too few images to hold any out, so its marks were chosen on the judged images, and both figures are too high.",
    tries > 1 &&
      `${counted(tries, "phrase has", "phrases have")} now been tried against these same images. The best of many tries flatters itself: confirm it on new images.`,
  ].filter((text) => text !== false);
}

export function PhraseEffect({ trial }: { trial: PhraseTrial }) {
  const { effect } = trial;
  const title = "What it would do for the classifier";
  if (effect === null) return <Section title={title} lead="Nothing new: it is a mark already." />;
  const rows = [
    { name: "Without the phrase", estimate: effect.before, pale: true },
    { name: "With the phrase on offer", estimate: effect.after, pale: false },
  ];
  const lead = `Marks and weights were chosen again on the training images, with and without it, and judged on ${counted(effect.judged_images, "image")}${effect.held_out ? " that were held out" : " in folds"}. Trying many phrases against the same images flatters the figure.`;
  return (
    <Section title={title} lead={lead}>
      <div class="card">
        <p>
          <b>{effectText(effect)}</b>
        </p>
        <Table
          label="Accuracy with and without the phrase"
          columns={["Classifier", "Accuracy", "95% interval"]}
          rows={rows.map(({ name, estimate, pale }) => [
            name,
            <Meter
              key={name}
              share={estimate.value}
              text={`${(100 * estimate.value).toFixed(1)}%`}
              pale={pale}
            />,
            interval(estimate),
          ])}
        />
      </div>
      <Notices warnings={warnings(trial, effect)} />
    </Section>
  );
}
