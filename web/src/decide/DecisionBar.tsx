import { useEffect } from "preact/hooks";
import { counted } from "../format";
import { usePage } from "../page";
import { linkTo } from "../route";
import { same } from "./draft";
import type { Review } from "./review";

function useUndoKeys({ undo, redo }: Review) {
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "checkbox";
      if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      (event.shiftKey ? redo : undo)();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [undo, redo]);
}

function whereKept({ draft, fault }: Review, served: boolean): string {
  if (fault) return fault;
  if (served) return same(draft.present, draft.stored) ? "Saved beside the run." : "Saving…";
  return "Kept in this browser only.";
}

/** Stays in sight from the first decision on. */
export function DecisionBar({ review }: { review: Review }) {
  const { past, present, future } = review.draft;
  const served = usePage().backend !== undefined;
  useUndoKeys(review);
  if (past.length + future.length === 0) return null;
  return (
    <aside class="decision-bar" aria-label="Your decisions">
      <p role="status" class={review.fault ? "fault" : undefined}>
        <b>{counted(present.length, "decision")}.</b> {whereKept(review, served)}
      </p>
      {served && review.fault && <button onClick={review.retry}>Try again</button>}
      {/* Not `disabled`, which would drop the keyboard's place at the last step. */}
      <button aria-disabled={past.length === 0} onClick={review.undo}>
        Undo
      </button>
      <button aria-disabled={future.length === 0} onClick={review.redo}>
        Redo
      </button>
      <a class="button primary" href={linkTo("decisions")}>
        {served ? "Review" : "Review and download"}
      </a>
    </aside>
  );
}
