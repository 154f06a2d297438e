import type { Result } from "../data";
import { Section } from "../parts/Section";

const searched: Partial<Record<string, string>> = {
  embedding: "the image model’s numbers",
  pixels: "the images’ pixels",
  features: "the numbers that you supplied",
};

export function Method({ result: { describe, subclasses } }: { result: Result }) {
  return (
    <Section title="How it works">
      <dl class="explained">
        {(describe !== undefined || subclasses?.view === "embedding") && (
          <>
            <dt>Images and phrases</dt>
            <dd>
              A ready-trained model turns each image, and each phrase, into a list of numbers (an embedding).
              Similar lists mean similar content, so it can score how well a phrase matches an image. It can
              be wrong, above all about which part has which colour.
            </dd>
          </>
        )}
        {describe && (
          <>
            <dt>Field marks</dt>
            <dd>
              Phrases come in sets of alternatives, such as the colours of a beak. One can become a mark of a
              class only if it beats its alternatives often enough there, and helps to classify. The search
              never sees the names of the classes. Marks about the photo, and not the subject, are labelled
              “context”.
            </dd>
          </>
        )}
        {subclasses && (
          <>
            <dt>Subclasses</dt>
            <dd>
              Within a class, each image is linked to those most like it in{" "}
              {searched[subclasses.view] ?? subclasses.view}, and the links are cut where they are fewest. A
              split counts only if it is much cleaner than cuts through a single cloud of the same size and
              spread. The test is set so that about 1 run in 20, at most, reports a split where there is none.
            </dd>
          </>
        )}
      </dl>
    </Section>
  );
}
