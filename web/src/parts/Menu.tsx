import { usePage } from "../page";
import { linkToView } from "../route";
import type { Chapter, View } from "../views";

/** The name, beside a mark in a viewfinder. */
export function Brand() {
  return (
    <p class="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d="M2 8V2h6M16 2h6v6M22 16v6h-6M8 22H2v-6" />
        <circle cx="12" cy="12" r="4" />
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
      <nav aria-label="Report">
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
