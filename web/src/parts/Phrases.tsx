import type { Phrase } from "../data";
import { Tag } from "./Tag";

type Worded = Pick<Phrase, "text" | "kind">;

/** Wherever a phrase about the photo appears, it says so. */
export function PhraseText({ phrase }: { phrase: Worded }) {
  return (
    <span class="phrase">
      {phrase.text} {phrase.kind === "context" && <Tag tone="caution">context</Tag>}{" "}
    </span>
  );
}

/** The name of a class or group. With no encoder there is none, and nothing is said. */
export function Phrases({ phrases }: { phrases: Worded[] | null }) {
  if (phrases === null) return null;
  if (phrases.length === 0) return <span class="phrases quiet">no phrase fits</span>;
  return (
    <span class="phrases">
      {phrases.map((phrase) => (
        <PhraseText key={phrase.text} phrase={phrase} />
      ))}
    </span>
  );
}
