import type { Data, ImageFile } from "../data";
import { twinsText } from "../format";
import { Paged } from "../parts/Paged";
import { Pictures } from "../parts/Pictures";
import { Section } from "../parts/Section";

function Twin({ side, image }: { side: string; image: ImageFile }) {
  return (
    <div>
      <Pictures hashes={[image.hash]} of={image.path} columns={1} />
      <p class="caption">
        <b>{side}</b> {image.path}
      </p>
    </div>
  );
}

export function Duplicates({ leaks }: Pick<Data, "leaks">) {
  return (
    <Section
      title="Duplicates across the split"
      lead={
        leaks.length > 0
          ? `${twinsText(leaks.length)}: one that looks like a near-copy, or is the same individual. True twins make any accuracy look too good, so keep them on one side.`
          : "None found. Where your data comes with a test set, near-copies between it and the training images are listed here."
      }
    >
      <Paged items={leaks} step={12}>
        {(shown) => (
          <ul class="twins">
            {shown.map(({ test, train }, index) => (
              <li key={index} class="card sides">
                <Twin side="Test" image={test} />
                <Twin side="Training" image={train} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
