import { useLayoutEffect, useRef } from "preact/hooks";
import { usePage } from "../page";
import { linkToView } from "../route";
import type { Chapter, View } from "../views";

/** The name, and the sign of a field guide: a line that points at what to look for. */
export function Brand() {
  return (
    <p class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <circle cx="9.5" cy="14.5" r="7.5" />
        <circle cx="9.5" cy="14.5" r="2.6" />
        <path d="M9.5 14.5 22 2" />
      </svg>
      <b>fieldmark</b>
    </p>
  );
}

interface Props {
  source: string;
  chapters: Chapter[];
  current: View | undefined;
  skip: () => void;
}

export function Menu({ source, chapters, current, skip }: Props) {
  const { backend } = usePage();
  const nav = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // In a narrow window the menu is a strip that scrolls sideways.
    const link = nav.current?.querySelector<HTMLElement>("[aria-current]");
    if (link) nav.current?.scrollTo({ left: link.offsetLeft - nav.current.clientWidth / 3 });
  }, [current]);
  return (
    <header class="menu">
      <button class="skip" onClick={skip}>
        Skip the menu
      </button>
      <div class="identity">
        <Brand />
        <p class="source">{source}</p>
        {backend && <a href={backend.home}>All runs</a>}
      </div>
      <nav ref={nav} aria-label="Report">
        {chapters.map(({ heading, views }, index) => (
          <div key={index}>
            {heading && <p>{heading}</p>}
            {views.map((view) => (
              <a
                key={view.name}
                href={linkToView(view.name)}
                aria-current={view === current ? "page" : undefined}
              >
                {view.title}
              </a>
            ))}
          </div>
        ))}
      </nav>
    </header>
  );
}
