import { useState } from "preact/hooks";
import { whole } from "../format";
import { Dialog } from "../parts/Dialog";
import { Tag } from "../parts/Tag";
import { rejected, withoutGroups } from "./edits";
import { MergeForm, MoveMembersForm, RenameForm } from "./GroupForms";
import { groupTitle, type ImageGroup } from "./imageSet";
import type { Relabelling } from "./relabelling";
import { type Review, useReview } from "./review";

const forms = [
  { button: "Rename", verb: "Rename", Form: RenameForm },
  { button: "Merge", verb: "Merge", Form: MergeForm },
  { button: "Move images", verb: "Move images from", Form: MoveMembersForm },
];

const pastTense = { rename: "Renamed", merge: "Merged", reject: "Rejected", move: "Moved" };

function Standing({ now, group }: { now: Relabelling; group: ImageGroup }) {
  const label = now.groupLabel(group);
  const claim = now.claimOn(group);
  const away = group.rows.filter((row) => now.label(row) !== label).length;
  return (
    <p class="standing">
      {claim && <Tag tone="yours">{pastTense[claim.decision.action]}</Tag>}
      {away > 0 && <Tag tone="yours">{whole(away)} moved out</Tag>}
      <span>
        <span class="quiet">{label === group.oldLabel ? "Stays" : "Becomes"}</span> <b>{label}</b>
      </span>
    </p>
  );
}

function Actions({ review, group }: { review: Review; group: ImageGroup }) {
  const now = review.now();
  const [open, setOpen] = useState<(typeof forms)[number]>();
  const close = () => setOpen(undefined);
  const isRejected = now.claimOn(group)?.label === "";
  return (
    <div class="actions" role="group" aria-label={`Decide on ${groupTitle(group)}`}>
      <Standing now={now} group={group} />
      {forms.map((form) => (
        <button key={form.button} aria-haspopup="dialog" onClick={() => setOpen(form)}>
          {form.button}
        </button>
      ))}
      <button onClick={() => review.decide(isRejected ? withoutGroups(now, [group]) : rejected(now, group))}>
        {isRejected ? "Restore" : "Reject"}
      </button>
      {open && (
        <Dialog
          title={`${open.verb} ${groupTitle(group)}`}
          wide={open.Form === MoveMembersForm}
          close={close}
        >
          <open.Form review={review} group={group} done={close} />
        </Dialog>
      )}
    </div>
  );
}

/** The label that a group will be exported under, and the means to change it. */
export function GroupActions({ label, number, unsure }: { label: string; number: number; unsure: boolean }) {
  const review = useReview();
  const group = review?.now().images.group(label, number, unsure);
  return review && group ? <Actions review={review} group={group} /> : null;
}
