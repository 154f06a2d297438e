import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { whole } from "../format";
import { usePage } from "../page";

interface Props<Item> {
  items: Item[];
  step: number;
  /** Names an item's class, so that the list reaches as far as the one that a link led to. */
  nameOf?: (item: Item) => string;
  children: (shown: Item[]) => ComponentChildren;
}

/** The start of a long list, and a button for more. */
export function Paged<Item>({ items, step, nameOf, children }: Props<Item>) {
  const { target, printing } = usePage();
  const [asked, setAsked] = useState(step);
  const needed = items.findIndex((item) => nameOf?.(item) === target) + 1;
  const count = printing ? items.length : Math.max(asked, needed);
  const left = items.length - count;
  return (
    <>
      {children(items.slice(0, count))}
      {left > 0 && (
        <button class="more" onClick={() => setAsked(2 * count)}>
          {left > count ? `Show ${whole(count)} more of ${whole(left)}` : `Show ${whole(left)} more`}
        </button>
      )}
    </>
  );
}
