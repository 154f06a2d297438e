import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

const fewestToSearch = 13;

interface Props<Item> {
  items: Item[];
  label: string;
  textsOf: (item: Item) => string[];
  children: (found: Item[]) => ComponentChildren;
}

/** A box that narrows a long list to the items that hold what is typed. */
export function Search<Item>({ items, label, textsOf, children }: Props<Item>) {
  const [typed, setTyped] = useState("");
  const folded = (text: string) => text.toLowerCase().replaceAll("_", " ");
  const found = items.filter((item) =>
    textsOf(item).some((text) => folded(text).includes(folded(typed).trim())),
  );
  return (
    <>
      {items.length >= fewestToSearch && (
        <label class="search">
          {label}
          <input type="search" value={typed} onInput={(event) => setTyped(event.currentTarget.value)} />
          <output>{typed && `${found.length} of ${items.length}`}</output>
        </label>
      )}
      {children(found)}
    </>
  );
}
