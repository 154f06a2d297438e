import type { JudgedClass, Subclasses } from "../data";
import { Paged } from "../parts/Paged";
import { Intro, Section } from "../parts/Section";
import { hasOwnGroups, withVerdict } from "../queries";
import { subclassAnswer } from "../summary/answers";
import { Factor } from "./Factor";
import { SplitCard } from "./SplitCard";
import { Verdicts } from "./Verdicts";

function Cards({ title, lead, classes }: { title: string; lead: string; classes: JudgedClass[] }) {
  if (classes.length === 0) return null;
  return (
    <Section title={title} lead={lead}>
      <Paged items={classes} step={8} nameOf={(entry) => entry.name}>
        {(shown) => shown.map((entry) => <SplitCard key={entry.name} entry={entry} />)}
      </Paged>
    </Section>
  );
}

export function SubclassView({ part }: { part: Subclasses }) {
  return (
    <>
      <Intro
        title={subclassAnswer(part).headline.replace(/\.$/, "")}
        lead="A subclass is a group of images that stands clearly apart from the rest of its class: perhaps another variety, sex or stage, or only another way of taking the photo."
      />
      <Verdicts part={part} />
      <Factor levels={part.factor} />
      <Cards
        title="Classes that split"
        lead="Typical members show a group at its clearest, and random ones as it really is. Borderline members could belong to a sibling; outlying ones lie far from the rest. Groups are numbered as in images.csv."
        classes={withVerdict(part, "splits").sort(
          (a, b) => Number(hasOwnGroups(b)) - Number(hasOwnGroups(a)),
        )}
      />
      <Cards
        title="Classes that may split"
        lead="This is the best split of each. Ordinary variation could have given it, so judge by eye. The “unsure_group” column of images.csv gives each image’s side."
        classes={withVerdict(part, "unsure")}
      />
    </>
  );
}
