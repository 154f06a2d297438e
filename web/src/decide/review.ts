import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Backend } from "../backend";
import type { Report } from "../data";
import type { Decision } from "./decisions";
import { advanced, type Draft, DraftStore, redone, same, undone } from "./draft";
import { decisionsFile } from "./files";
import { ImageSet } from "./imageSet";
import { Relabelling } from "./relabelling";

/** A person's pass over the labels. */
export interface Review {
  draft: Draft;
  /** Worked out on first use, since the first screen of a large run does without. */
  now: () => Relabelling;
  decide: (decisions: Decision[]) => void;
  undo: () => void;
  redo: () => void;
  /** Why the decisions are not safely kept; "" if they are. */
  fault: string;
  /** Served, tries a failed save again. */
  retry: () => void;
}

/** Null where there are no rows to relabel. */
export const ReviewContext = createContext<Review | null>(null);

export const useReview = () => useContext(ReviewContext);

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

type Change = (change: (draft: Draft) => Draft) => void;

function useDraft(report: Report, served: boolean) {
  const [store] = useState(
    () =>
      new DraftStore(
        served ? "sessionStorage" : "localStorage",
        `fieldmark ${report.result.data.source} ${location.pathname}${location.search}`,
      ),
  );
  const [opening] = useState(() => store.load(report.decisions ?? []));
  const [draft, setDraft] = useState(opening);
  const [kept, setKept] = useState(true);
  const loaded = useRef(opening);
  useLayoutEffect(() => {
    if (draft !== loaded.current) setKept(store.save(draft));
  }, [draft]);
  useEffect(() => {
    const followOtherTab = ({ key }: StorageEvent) => {
      if (key === store.key) setDraft((loaded.current = store.load(opening.stored)));
    };
    addEventListener("storage", followOtherTab);
    return () => removeEventListener("storage", followOtherTab);
  }, []);
  return { draft, change: setDraft as Change, kept };
}

/** Sends one version at a time, until the server has the latest. A failure waits for a change or a retry. */
function useSaving(backend: Backend | undefined, draft: Draft, change: Change) {
  const [failure, setFailure] = useState<{ of: Decision[]; message: string }>();
  const [busy, setBusy] = useState(false);
  const { present, stored } = draft;
  useLayoutEffect(() => {
    if (!backend || busy || failure?.of === present || same(present, stored)) return;
    setBusy(true);
    backend
      .saveDecisions(decisionsFile(present))
      .then(() => change((latest) => ({ ...latest, stored: present })))
      .catch((error: unknown) =>
        setFailure({ of: present, message: error instanceof Error ? error.message : String(error) }),
      )
      .finally(() => setBusy(false));
  }, [present, stored, busy, failure]);
  return { message: failure?.of === present ? failure.message : "", retry: () => setFailure(undefined) };
}

/** Asks before the page is left with work that would be lost. */
function useGuard(atRisk: boolean) {
  useEffect(() => {
    if (!atRisk) return;
    const ask = (event: BeforeUnloadEvent) => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [atRisk]);
}

export function useReviewOf(report: Report, backend: Backend | undefined): Review | null {
  const { draft, change, kept } = useDraft(report, backend !== undefined);
  // A file that cannot be read may be a person's work with one slip in it, so it is never written over.
  const blocked = backend !== undefined && report.decisions === null;
  const { message, retry } = useSaving(blocked ? undefined : backend, draft, change);
  const images = useMemo(() => once(() => new ImageSet(report.images)), [report]);
  const now = useMemo(() => once(() => new Relabelling(images(), draft.present)), [images, draft.present]);
  const unsaved = !same(draft.present, draft.stored);
  useGuard(unsaved && !kept);

  let fault = "";
  if (unsaved && message) fault = `Not saved: ${message}`;
  if (unsaved && blocked) fault = "Not saved: mend or remove the run’s decisions.json, then reload.";
  if (unsaved && !kept && !backend)
    fault = "This browser will not keep them. Download them before you leave.";
  if (report.images.hash.length === 0) return null;
  return {
    draft,
    now,
    decide: (decisions) => change((latest) => advanced(latest, decisions)),
    undo: () => change(undone),
    redo: () => change(redone),
    fault,
    retry,
  };
}
