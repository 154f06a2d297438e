import type { Confound, JudgedClass, Subclass } from "../data";
import { GroupActions } from "../decide/GroupActions";
import { counted } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Disclosure } from "../parts/Disclosure";
import { confoundName, confoundsOf, ownGroups } from "../queries";
import { ClassMap } from "./ClassMap";
import { Members } from "./Members";
import { Treatment } from "./ModelRow";
import { Tree } from "./Tree";

function Follows({ confound }: { confound: Confound }) {
  const { subclass, inside, elsewhere, agreement } = confound;
  const values = inside && elsewhere ? `: usually “${inside}”, against “${elsewhere}” in the rest` : "";
  return (
    <li>
      Group {subclass} follows <b>{confoundName(confound)}</b>
      {values}{" "}
      <span class="quiet">
        (agreement {agreement.toFixed(2)} out of 1
        {confound.source === "context" && "; as the model reads the photos"})
      </span>
    </li>
  );
}

function Confounds({ follows }: Pick<JudgedClass, "follows">) {
  if (follows.length === 0) return null;
  return (
    <div class="notice caution">
      <b>Subject or photo?</b>
      <ul>
        {follows.map((confound, index) => (
          <Follows key={index} confound={confound} />
        ))}
      </ul>
    </div>
  );
}

/** Some of a class's subclasses, and what they follow. */
function Groups({ entry, groups }: { entry: JudgedClass; groups: Subclass[] }) {
  return (
    <>
      <Confounds follows={confoundsOf(entry, groups)} />
      {groups.map((group) => (
        <Members
          key={group.subclass}
          title={`Group ${group.subclass}`}
          note={group.factor === null ? undefined : `of recurring kind ${group.factor}`}
          group={group}
          symbol={group.subclass - 1}
          actions={<GroupActions label={entry.name} number={group.subclass} unsure={false} />}
        />
      ))}
    </>
  );
}

/** A class that splits, or may. Groups that only repeat the recurring factor stay folded away. */
export function SplitCard({ entry, tested }: { entry: JudgedClass; tested: boolean }) {
  const recurring = entry.groups.filter((group) => !group.peculiar);
  return (
    <ClassCard
      name={entry.name}
      heading="h3"
      subtitle={`${counted(entry.images, "image")} · strength ${entry.strength.toFixed(2)}`}
    >
      <div class="overview">
        <ClassMap entry={entry} />
        <Tree entry={entry} tested={tested} />
      </div>
      <Treatment entry={entry} />
      <Groups entry={entry} groups={ownGroups(entry)} />
      {entry.best_split.length > 0 && <Confounds follows={entry.follows} />}
      {entry.best_split.map((group, index) => (
        <Members
          key={index}
          title={`Side ${index + 1}`}
          group={group}
          symbol={index}
          actions={<GroupActions label={entry.name} number={index + 1} unsure />}
        />
      ))}
      {recurring.length > 0 && (
        <Disclosure title={`${counted(recurring.length, "group")} of the kinds that recur across classes`}>
          <Groups entry={entry} groups={recurring} />
        </Disclosure>
      )}
    </ClassCard>
  );
}
