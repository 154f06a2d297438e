import type { ContextFinding } from "../data";
import { classCount, percent } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Disclosure } from "../parts/Disclosure";
import { Meter } from "../parts/Meter";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Intro } from "../parts/Section";
import { type Giveaway, giveaways } from "../queries";

export const contextSentence = ({ text, share, share_elsewhere: elsewhere }: ContextFinding) =>
  `“${text}” fits ${percent(share)} of its images, against ${percent(elsewhere)} of the others.`;

function BothSides({ finding }: { finding: ContextFinding }) {
  const { label, text, text_elsewhere: elsewhere } = finding;
  return (
    <div class="sides stacking">
      <div>
        <p>
          <b>This class:</b> {text}
        </p>
        <Meter share={finding.share} text={`${percent(finding.share)} ${text}`} />
        <Pictures hashes={finding.examples} of={`${label}, ${text}`} columns={6} />
      </div>
      <div>
        <p>
          <b>Other classes{elsewhere && ":"}</b> {elsewhere && `most often ${elsewhere}`}
        </p>
        <Meter share={finding.share_elsewhere} text={`${percent(finding.share_elsewhere)} ${text}`} pale />
        <Pictures hashes={finding.counterexamples} of="Images of other classes" columns={6} />
      </div>
    </div>
  );
}

const heading = ({ slot, strength }: ContextFinding) => `${slot} · strength ${strength.toFixed(2)}`;

function AuditCard({ finding }: { finding: Giveaway }) {
  return (
    <ClassCard name={finding.label} heading="h2" subtitle={`Set apart by the ${heading(finding)}`}>
      <BothSides finding={finding} />
      {finding.weaker.map((other, index) => (
        <Disclosure key={index} title={`Also by the ${heading(other)}`}>
          <BothSides finding={other} />
        </Disclosure>
      ))}
    </ClassCard>
  );
}

export function Audit({ findings }: { findings: ContextFinding[] }) {
  const classes = giveaways(findings);
  const count = classes.length;
  return (
    <>
      <Intro
        title={
          count > 0
            ? `The photos may give ${classCount(count)} away`
            : "No sign that the photos give a class away"
        }
        lead={
          "If one class is photographed differently from the rest (backdrop, lighting, framing, picture style), a model can learn that and ignore the subject. " +
          (count > 0
            ? "Trust the pictures over the wording: the phrase is only the nearest on a fixed list. Strength is the gap between the two shares."
            : "Only a fixed list of such differences is checked, so others may remain.")
        }
      />
      <Paged items={classes} step={12} nameOf={(finding) => finding.label}>
        {(shown) => shown.map((finding, index) => <AuditCard key={index} finding={finding} />)}
      </Paged>
    </>
  );
}
