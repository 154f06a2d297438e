import type { MarkedClass } from "../data";
import { Paged } from "../parts/Paged";
import { Phrases } from "../parts/Phrases";
import { Pictures } from "../parts/Pictures";
import { Section } from "../parts/Section";
import { linkTo } from "../route";

/** The field guide in brief: each class, and its marks without their evidence. */
export function Glance({ classes }: { classes: MarkedClass[] }) {
  return (
    <Section title="The classes at a glance">
      <Paged items={classes} step={24}>
        {(shown) => (
          <ul class="glance">
            {shown.map((entry) => (
              <li key={entry.name} class="card">
                <Pictures hashes={entry.examples} of={`A typical ${entry.name}`} columns={1} />
                <div>
                  <h3>
                    <a href={linkTo("guide", entry.name)}>{entry.name}</a>
                  </h3>
                  <Phrases phrases={entry.marks} />
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Section>
  );
}
