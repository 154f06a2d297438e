import type { ComponentChildren } from "preact";
import { usePage } from "../page";

interface Props {
  name: string;
  subtitle: ComponentChildren;
  heading: "h2" | "h3";
  /** Stands across from the name. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** A card about one class, which links can lead to. */
export function ClassCard({ name, subtitle, heading: Heading, aside, children }: Props) {
  return (
    <article class={usePage().target === name ? "card is-target" : "card"} tabIndex={-1}>
      <header>
        <div>
          <Heading class="card-title">{name}</Heading>
          <p class="quiet">{subtitle}</p>
        </div>
        {aside}
      </header>
      {children}
    </article>
  );
}
