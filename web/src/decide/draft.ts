// The reader's decisions and their history, kept in the browser so that a reload loses nothing.

import type { Decision } from "./decisions";

export interface Draft {
  /** What the run's decisions.json held when it was last read or written. */
  stored: Decision[];
  past: Decision[][];
  present: Decision[];
  future: Decision[][];
}

const mostSteps = 100;

export const same = (one: Decision[], other: Decision[]) => JSON.stringify(one) === JSON.stringify(other);

export const advanced = (draft: Draft, present: Decision[]): Draft => ({
  ...draft,
  past: [...draft.past, draft.present].slice(-mostSteps),
  present,
  future: [],
});

export function undone(draft: Draft): Draft {
  const present = draft.past.at(-1);
  return present
    ? { ...draft, past: draft.past.slice(0, -1), present, future: [draft.present, ...draft.future] }
    : draft;
}

export function redone(draft: Draft): Draft {
  const [present, ...future] = draft.future;
  return present ? { ...advanced(draft, present), future } : draft;
}

/** Browsers may forbid storage, or have it full; each call here allows for that. */
export class DraftStore {
  constructor(
    private readonly kind: "localStorage" | "sessionStorage",
    readonly key: string,
  ) {}

  /** Where decisions.json has changed meanwhile it wins, and the earlier work is one Undo away. */
  load(stored: Decision[]): Draft {
    try {
      const kept = JSON.parse(window[this.kind].getItem(this.key) ?? "") as Draft;
      if (same(kept.stored, stored) || same(kept.present, stored)) return { ...kept, stored };
      return { ...advanced(kept, stored), stored };
    } catch {
      return { stored, past: [], present: stored, future: [] };
    }
  }

  /** Whether the draft will outlast a reload. */
  save(draft: Draft): boolean {
    try {
      window[this.kind].setItem(this.key, JSON.stringify(draft));
      return true;
    } catch {
      return false;
    }
  }
}
