import type { Generation } from "../data";

const stageTitles: Record<NonNullable<Generation["stage"]>, string> = {
  vocabulary: "First choice",
  mutation: "Variations",
  llm: "Language model",
  wording: "Rewording",
  "pre-training": "Each class alone",
  joint: "All classes together",
};

/** One kept round of the search. */
export interface Snapshot extends Generation {
  round: number;
  title: string;
}

export const snapshotsOf = (history: Generation[]): Snapshot[] =>
  history.map((entry, index) => ({
    ...entry,
    round: entry.generation ?? index + 1,
    title: stageTitles[entry.stage ?? (index === 0 ? "vocabulary" : "mutation")],
  }));

/** At most `most` of the rounds in which a class's marks changed, evenly, the first and last among them. */
export function turningPoints(snapshots: Snapshot[], label: number, most: number): Snapshot[] {
  const marksAt = (index: number) => JSON.stringify([...(snapshots[index]?.marks[label] ?? [])].sort());
  const changes = snapshots.filter((_, index) => index === 0 || marksAt(index) !== marksAt(index - 1));
  if (changes.length <= most) return changes;
  const places = Array.from({ length: most }, (_, step) =>
    Math.round((step * (changes.length - 1)) / (most - 1)),
  );
  return changes.filter((_, index) => places.includes(index));
}
