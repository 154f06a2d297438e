import type { Result } from "../data";
import { classCount, counted } from "../format";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Section } from "../parts/Section";
import { type Answer, marksAnswer, subclassAnswer } from "./answers";
import { FindingRow } from "./FindingRow";
import { findingsOf } from "./findings";
import { Glance } from "./Glance";

function notesOf({ data, describe, subclasses }: Result): string[] {
  const notes = [...data.notes, ...(describe?.notes ?? [])];
  for (const [name, part] of Object.entries({ "field marks": describe, subclasses })) {
    if (part && part.fingerprint !== data.fingerprint)
      notes.push(`The ${name} are kept from an earlier run, on a different set of these images.`);
  }
  if (data.skipped.length > 0)
    notes.push(
      `${counted(data.skipped.length, "file was", "files were")} skipped. “About this run” says why.`,
    );
  return notes;
}

function AnswerPanel({ question, headline, details }: Answer) {
  return (
    <section class="answer">
      <h2>{question}</h2>
      <p class="headline">{headline}</p>
      <p>{details.join(" ")}</p>
    </section>
  );
}

export function Summary({ result }: { result: Result }) {
  const { data, describe, subclasses } = result;
  const findings = findingsOf(result);
  return (
    <>
      <h1 class="overline">
        {counted(data.images, "image")} in {classCount(data.classes)}
      </h1>
      <div class="answers">
        {describe && <AnswerPanel {...marksAnswer(describe, data)} />}
        {subclasses && <AnswerPanel {...subclassAnswer(subclasses)} />}
      </div>
      <Notices warnings={describe?.evaluation.warnings} notes={notesOf(result)} />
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
