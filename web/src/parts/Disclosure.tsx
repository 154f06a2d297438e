import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** Makes its content only once it is opened, which keeps a page of many classes light. */
export function Disclosure({ title, children }: { title: ComponentChildren; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}
