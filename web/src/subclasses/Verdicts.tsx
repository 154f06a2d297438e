import type { JudgedClass, Subclasses, Verdict } from "../data";
import { pValue, whole } from "../format";
import { Meter } from "../parts/Meter";
import { Paged } from "../parts/Paged";
import { Search } from "../parts/Search";
import { Table } from "../parts/Table";
import { Tag, type Tone } from "../parts/Tag";
import { hasOwnGroups, isTested, ranked } from "../queries";
import { linkTo } from "../route";

const verdicts: Record<Verdict, { text: string; tone: Tone }> = {
  splits: { text: "Splits", tone: "found" },
  unsure: { text: "Unsure", tone: "caution" },
  no_evidence: { text: "No evidence", tone: "plain" },
  too_few: { text: "Too few images", tone: "plain" },
};

function rowOf(entry: JudgedClass) {
  const { name, verdict, groups, images, individuals } = entry;
  const hasCard = verdict === "splits" || verdict === "unsure" || !!entry.map?.length;
  const cells = [
    hasCard ? <a href={linkTo("subclasses", name)}>{name}</a> : name,
    <>
      <Tag tone={verdicts[verdict].tone}>{verdicts[verdict].text}</Tag>{" "}
      {groups.length > 0 && `${groups.length} ${hasOwnGroups(entry) ? "groups" : "recurring groups"}`}
    </>,
    individuals < images ? `${whole(images)} (${whole(individuals)} distinct)` : whole(images),
  ];
  if (verdict === "too_few") return [...cells, "–", "–", "–"];
  const strength = (
    <Meter share={entry.strength} text={entry.strength.toFixed(2)} pale={verdict !== "splits"} />
  );
  return [...cells, strength, pValue(entry.p_value), whole(entry.smallest_visible)];
}

/** Every class, the best evidence of subclasses first. */
export function Verdicts({ part }: { part: Subclasses }) {
  const columns = ["Class", "Verdict", "Images", "Strength", "p-value", "Smallest visible group"];
  const width = isTested(part) ? columns.length : columns.indexOf("p-value");
  return (
    <Search items={ranked(part)} label="Find a class" textsOf={(entry) => [entry.name]}>
      {(found) => (
        <div class="card">
          <Paged items={found} step={10}>
            {(shown) => (
              <Table
                label="Verdicts"
                columns={columns.slice(0, width)}
                rows={shown.map((entry) => rowOf(entry).slice(0, width))}
              />
            )}
          </Paged>
          <p class="caption">
            <b>No evidence</b> does not show that a class is all one thing: groups that overlap go unseen, as
            do small ones. Near-copies, and images of one individual, count once.{" "}
            {isTested(part) && (
              <>
                <b>Strength</b> runs from 0, no gap between the groups, to 1, a clean gap. The <b>p-value</b>{" "}
                allows for every class and split that was tried.
              </>
            )}
          </p>
        </div>
      )}
    </Search>
  );
}
