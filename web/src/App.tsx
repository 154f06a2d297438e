import { useLayoutEffect, useRef } from "preact/hooks";
import type { Backend } from "./backend";
import type { Report } from "./data";
import { PageContext } from "./page";
import { Footer } from "./parts/Footer";
import { sourceName } from "./queries";
import { linkTo, type Route, useRoute } from "./route";
import { viewsOf } from "./views";

/** Moves the eye and the keyboard to where a link led, as a change of page would. */
function useArrival(route: Route) {
  const main = useRef<HTMLElement>(null);
  const opening = useRef(route);
  useLayoutEffect(() => {
    const target = main.current?.querySelector<HTMLElement>(".is-target");
    if (!target && route === opening.current) return;
    (target ?? main.current)?.focus({ preventScroll: true });
    if (target) target.scrollIntoView();
    else scrollTo(0, 0);
  }, [route]);
  return main;
}

export function App({ report, backend, printing }: { report: Report; backend?: Backend; printing: boolean }) {
  const route = useRoute();
  const main = useArrival(route);
  const views = [...viewsOf(report.result), ...(backend?.views ?? [])];
  const current = views.find((view) => view.name === route.view) ?? views[0];
  return (
    <PageContext.Provider value={{ thumbnails: report.thumbnails, target: route.target, printing }}>
      <header class="masthead">
        <p class="brand">
          <b>fieldmark</b> <span>{sourceName(report.result)}</span>
        </p>
        <nav aria-label="Report">
          {views.map((view) => (
            <a key={view.name} href={linkTo(view.name)} aria-current={view === current ? "page" : undefined}>
              {view.title}
            </a>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        {current?.content}
      </main>
      <Footer report={report} />
    </PageContext.Provider>
  );
}
