import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Backend } from "./backend";
import type { Hash, Report } from "./data";
import { DecisionBar } from "./decide/DecisionBar";
import { ReviewContext, useReviewOf } from "./decide/review";
import { ImageDialog } from "./image/ImageDialog";
import { framingsOf } from "./image/Seen";
import { type Page, PageContext } from "./page";
import { Footer } from "./parts/Footer";
import { Menu } from "./parts/Menu";
import { sourceName } from "./queries";
import { type Route, useRoute } from "./route";
import { chaptersOf } from "./views";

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

interface Props {
  report: Report;
  backend?: Backend;
  printing: boolean;
}

export function App({ report, backend, printing }: Props) {
  const route = useRoute();
  const main = useArrival(route);
  const review = useReviewOf(report, backend);
  const [opened, setOpened] = useState<{ on: Route; hashes: Hash[]; index: number }>();
  // Made anew for paper: a change of context alone would be drawn too late for it.
  const chapters = useMemo(() => chaptersOf(report, backend?.views ?? []), [report, backend, printing]);
  const views = chapters.flatMap((chapter) => chapter.views);
  const current = views.find((view) => view.name === route.view) ?? views[0];
  const page = useMemo<Page>(
    () => ({
      thumbnails: report.thumbnails,
      heatMaps: report.result.subclasses?.heat_maps,
      framings: framingsOf(report.result),
      backend,
      target: route.targets[0] ?? null,
      printing,
      open: (hashes, index) => setOpened({ on: route, hashes, index }),
    }),
    [report, backend, route, printing],
  );
  return (
    <PageContext.Provider value={page}>
      <ReviewContext.Provider value={review}>
        <div class="frame">
          <Menu
            source={sourceName(report.result)}
            chapters={chapters}
            current={current}
            skip={() => main.current?.focus()}
          />
          <div class="sheet">
            <main key={current?.name} ref={main} tabIndex={-1}>
              {current?.content}
            </main>
            <Footer report={report} />
            {review && <DecisionBar review={review} />}
          </div>
        </div>
        {opened?.on === route && (
          <ImageDialog
            hashes={opened.hashes}
            start={opened.index}
            reasons={report.result.describe?.reasons}
            close={() => setOpened(undefined)}
          />
        )}
      </ReviewContext.Provider>
    </PageContext.Provider>
  );
}
