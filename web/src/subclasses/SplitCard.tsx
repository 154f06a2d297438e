import type { Confound, JudgedClass } from "../data";
import { counted } from "../format";
import { ClassCard } from "../parts/ClassCard";
import { Disclosure } from "../parts/Disclosure";
import { confoundName, hasOwnGroups } from "../queries";
import { Members } from "./Members";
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

function Groups({ entry }: { entry: JudgedClass }) {
  return (
    <>
      {entry.groups.map((group) => (
        <Members
          key={group.subclass}
          title={`Group ${group.subclass}`}
          note={group.factor === null ? undefined : `of recurring kind ${group.factor}`}
          group={group}
        />
      ))}
      {entry.best_split.map((group, index) => (
        <Members key={index} title={`Side ${index + 1}`} group={group} />
      ))}
    </>
  );
}

/** A class that splits, or may. Groups that only repeat the recurring factor stay folded away. */
export function SplitCard({ entry }: { entry: JudgedClass }) {
  const onlyRecurs = entry.verdict === "splits" && !hasOwnGroups(entry);
  const groups = <Groups entry={entry} />;
  return (
    <ClassCard
      name={entry.name}
      heading="h3"
      subtitle={`${counted(entry.images, "image")} · strength ${entry.strength.toFixed(2)}`}
    >
      {entry.follows.length > 0 && (
        <div class="notice caution">
          <b>Subject or photo?</b>
          <ul>
            {entry.follows.map((confound, index) => (
              <Follows key={index} confound={confound} />
            ))}
          </ul>
        </div>
      )}
      {onlyRecurs ? (
        <Disclosure title={`Its ${entry.groups.length} groups are the recurring kinds`}>{groups}</Disclosure>
      ) : (
        groups
      )}
      <Disclosure title="Tree of groups, from coarse to fine">
        <Tree nodes={entry.tree} />
      </Disclosure>
    </ClassCard>
  );
}
