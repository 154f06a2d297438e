import type { ComponentChildren } from "preact";

/** Colour only repeats what the words say. */
export type Tone = "found" | "caution" | "plain" | "yours";

export function Tag({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`tag ${tone}`}>{children}</span>;
}
