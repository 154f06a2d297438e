import type { JudgedClass, Subclasses } from "../data";
import { counted } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Notices } from "../parts/Notices";
import { Paged } from "../parts/Paged";
import { Intro, Section } from "../parts/Section";
import { hasOwnGroups, isTested, subclassWarnings, typicalOf, withVerdict } from "../queries";
import { subclassAnswer } from "../summary/answers";
import { ClassMap } from "./ClassMap";
import { Factor } from "./Factor";
import { HeatMaps, modelSentence } from "./ModelRow";
import { SplitCard } from "./SplitCard";
import { Verdicts } from "./Verdicts";

const mapLead = "On a map each dot is an image, and alike images lie close. Point at one to see it.";

interface CardsProps {
  title: string;
  lead: string;
  classes: JudgedClass[];
  tested: boolean;
}

function Cards({ title, lead, classes, tested }: CardsProps) {
  if (classes.length === 0) return null;
  return (
    <Section title={title} lead={lead}>
      <Paged items={classes} step={6} nameOf={(entry) => entry.name}>
        {(shown) => shown.map((entry) => <SplitCard key={entry.name} entry={entry} tested={tested} />)}
      </Paged>
    </Section>
  );
}

function Undivided({ classes }: { classes: JudgedClass[] }) {
  if (classes.length === 0) return null;
  const card = (entry: JudgedClass) => (
    <ClassCard key={entry.name} name={entry.name} heading="h3" subtitle={counted(entry.images, "image")}>
      <ClassMap entry={entry} />
      <HeatMaps hashes={typicalOf(entry)} of={entry.name} columns={4} />
    </ClassCard>
  );
  return (
    <Section
      title="Classes with no sign of groups"
      lead={`${mapLead} A flat map can show gaps that are not there, so a clump alone is no evidence.`}
    >
      <Paged items={classes} step={6} nameOf={(entry) => entry.name}>
        {(shown) => <div class="maps">{shown.map(card)}</div>}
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
      <Notices warnings={subclassWarnings(part)} notes={part.model && [modelSentence(part.model, part)]} />
      <Verdicts part={part} />
      <Factor levels={part.factor} />
      <Cards
        tested={isTested(part)}
        title="Classes that split"
        lead={`Typical members show a group at its clearest, and random ones as it really is. Borderline members could belong to a sibling; outlying ones lie far from the rest. ${part.classes.some((entry) => entry.map) ? mapLead : ""}`}
        classes={withVerdict(part, "splits").sort(
          (a, b) => Number(hasOwnGroups(b)) - Number(hasOwnGroups(a)),
        )}
      />
      <Cards
        tested={isTested(part)}
        title="Classes that may split"
        lead="This is the best split of each. Ordinary variation could have given it, so judge by eye. The “unsure_group” column of images.csv gives each image’s side."
        classes={withVerdict(part, "unsure")}
      />
      <Undivided classes={withVerdict(part, "no_evidence").filter((entry) => entry.map?.length)} />
    </>
  );
}
