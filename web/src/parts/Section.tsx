import type { ComponentChildren } from "preact";

interface Props {
  title: ComponentChildren;
  /** Says what follows, and how to read it. */
  lead?: ComponentChildren;
  children?: ComponentChildren;
}

/** The head of a view. */
export function Intro({ title, lead }: Omit<Props, "children">) {
  return (
    <header class="intro">
      <h1>{title}</h1>
      <p class="lead">{lead}</p>
    </header>
  );
}

export function Section({ title, lead, children }: Props) {
  return (
    <section class="section">
      <h2>{title}</h2>
      {lead && <p class="lead">{lead}</p>}
      {children}
    </section>
  );
}
