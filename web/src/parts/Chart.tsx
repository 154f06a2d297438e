import { plot, type PlotOptions } from "@observablehq/plot";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A plot that is drawn again whenever its width changes, so that its text keeps its size. */
export function Chart({ label, options }: { label: string; options: PlotOptions }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const draw = () => {
      const drawing = plot({ ...options, width: element.clientWidth });
      drawing.setAttribute("aria-hidden", "true"); // The label speaks for it.
      element.replaceChildren(drawing);
    };
    draw();
    addEventListener("resize", draw);
    return () => removeEventListener("resize", draw);
  }, [options]);
  return <div ref={holder} class="chart" role="img" aria-label={label} />;
}
