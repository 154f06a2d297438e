import type { FactorLevel } from "../data";
import { listed } from "../format";
import { Section } from "../parts/Section";
import { Members } from "./Members";

/** The recurring factor, told once for all the classes that show it. */
export function Factor({ levels }: { levels: FactorLevel[] }) {
  if (levels.length === 0) return null;
  return (
    <Section
      title="Kinds of image that recur across classes"
      lead="Several classes divide in the same way, so the difference is not peculiar to any one of them. The “factor” column of images.csv gives each image’s kind."
    >
      <div class="card">
        {levels.map((level) => (
          <Members
            key={level.level}
            title={`Kind ${level.level}`}
            note={`in ${listed(level.classes, 8)}`}
            group={level}
          />
        ))}
      </div>
    </Section>
  );
}
