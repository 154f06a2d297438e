import type { ComponentChildren } from "preact";
import type { Result } from "../data";
import { classCount, counted } from "../format";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { marksWarnings, subclassWarnings } from "../queries";
import { linkTo, type ViewName } from "../route";
import { modelSentence } from "../subclasses/ModelRow";
import { type Answer, compareAnswer, marksAnswer, subclassAnswer } from "./answers";
import { FindingRow } from "./FindingRow";
import { findingsOf } from "./findings";
import { AccuracyGauge, VerdictGauge } from "./Gauges";
import { Glance } from "./Glance";

function notesOf({ data, describe, subclasses, compare }: Result): string[] {
  const notes = [...data.notes, ...(describe?.notes ?? [])];
  if (subclasses?.model) notes.push(modelSentence(subclasses.model, subclasses));
  for (const [name, part] of Object.entries({
    "field marks": describe,
    subclasses,
    "other methods": compare,
  })) {
    if (part && part.fingerprint !== data.fingerprint)
      notes.push(`The ${name} are kept from an earlier run, on a different set of these images.`);
  }
  if (data.skipped.length > 0)
    notes.push(
      `${counted(data.skipped.length, "file was", "files were")} skipped. “About this run” says why.`,
    );
  return notes;
}

function AnswerPanel({
  answer,
  view,
  children,
}: {
  answer: Answer;
  view: ViewName;
  children?: ComponentChildren;
}) {
  return (
    <section class="answer">
      <h2>
        <a href={linkTo(view)}>{answer.question}</a>
      </h2>
      <p class="headline">{answer.headline}</p>
      <div>{children}</div>
      <p class="quiet">{answer.details.join(" ")}</p>
    </section>
  );
}

export function Summary({ result }: { result: Result }) {
  const { data, describe, subclasses, compare } = result;
  const findings = findingsOf(result);
  return (
    <>
      <h1 class="overline">
        {counted(data.images, "image")} in {classCount(data.classes)}
      </h1>
      <div class="answers">
        {subclasses && (
          <AnswerPanel answer={subclassAnswer(subclasses)} view="subclasses">
            <VerdictGauge part={subclasses} />
          </AnswerPanel>
        )}
        {describe && (
          <AnswerPanel answer={marksAnswer(describe, data)} view="guide">
            <AccuracyGauge evaluation={describe.evaluation} />
          </AnswerPanel>
        )}
        {compare && <AnswerPanel answer={compareAnswer(compare)} view="compare" />}
      </div>
      <Notices
        warnings={[
          ...(describe ? marksWarnings(describe) : []),
          ...(subclasses ? subclassWarnings(subclasses) : []),
        ]}
        notes={notesOf(result)}
      />
      {findings.length > 0 && (
        <Section title="What to look at, strongest first">
          <Paged items={findings} step={8}>
            {(shown) => (
              <ol class="findings">
                {shown.map((finding, index) => (
                  <FindingRow key={index} finding={finding} />
                ))}
              </ol>
            )}
          </Paged>
        </Section>
      )}
      {describe && <Glance classes={describe.classes} />}
    </>
  );
}
