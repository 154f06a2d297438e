import { useLayoutEffect, useRef } from "preact/hooks";
import type { HeatMap } from "../data";
import { usePage } from "../page";

const speaksFor = [213, 62, 0];
const speaksAgainst = [0, 114, 178];

function paint(canvas: HTMLCanvasElement, map: HeatMap) {
  const values = Int8Array.from(atob(map), (letter) => letter.charCodeAt(0));
  const image = new ImageData(canvas.width, canvas.height);
  values.subarray(0, canvas.width * canvas.height).forEach((value, place) => {
    // A map is mostly faint beside its peak; the power lets that show.
    const opacity = 255 * (Math.abs(value) / 127) ** 0.7;
    image.data.set([...(value > 0 ? speaksFor : speaksAgainst), opacity], 4 * place);
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** A heat map, clear where it is zero, that fills its parent. */
export function Heat({ map }: { map: HeatMap | undefined }) {
  const { heatMaps } = usePage();
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current && map) paint(canvas.current, map);
  }, [map]);
  if (!heatMaps || !map) return null;
  return (
    <canvas ref={canvas} class="heat" width={heatMaps.width} height={heatMaps.height} aria-hidden="true" />
  );
}

export function HeatKey() {
  return (
    <span class="key">
      <span>
        <i style={{ background: `rgb(${speaksFor.join(" ")})` }} /> speaks for the class
      </span>{" "}
      <span>
        <i style={{ background: `rgb(${speaksAgainst.join(" ")})` }} /> against it
      </span>
    </span>
  );
}
