import { useMemo, useState } from "preact/hooks";
import type { Hash } from "../data";
import { usePage, usePictureSource } from "../page";
import { arrowStep } from "./arrows";
import { groupColour, Swatch, symbolPath } from "./Swatch";

export interface ScatterPoint {
  hash: Hash;
  /** From 0 to 1. */
  x: number;
  y: number;
  /** From 0; -1 for none. */
  group: number;
}

interface Props {
  label: string;
  points: ScatterPoint[];
  groupName: (group: number) => string;
  note?: string;
}

/** From the unit square to percent of the drawing, which has a margin. */
const place = (value: number) => 6 + 88 * value;

const distance = (point: ScatterPoint, x: number, y: number) =>
  Math.hypot(place(point.x) - x, place(point.y) - y);

const position = (point: ScatterPoint) => ({ left: `${place(point.x)}%`, top: `${place(point.y)}%` });

/** As many as fit without covering each other. */
function spacedOut(points: ScatterPoint[]): ScatterPoint[] {
  const side = 0.125;
  const kept: ScatterPoint[] = [];
  for (const point of points)
    if (kept.every(({ x, y }) => Math.abs(x - point.x) > side || Math.abs(y - point.y) > side))
      kept.push(point);
  return kept;
}

function Dots({ points, groups }: { points: ScatterPoint[]; groups: number[] }) {
  const radius = Math.min(1.4, Math.max(0.4, 16 / Math.sqrt(points.length)));
  const pathOf = (group: number) =>
    points
      .filter((point) => point.group === group)
      .map(({ x, y }) => symbolPath(group, place(x), place(y), radius))
      .join("");
  return (
    <svg viewBox="0 0 100 100" aria-hidden="true">
      {groups.map((group) => (
        <path key={group} d={pathOf(group)} style={{ fill: groupColour(group) }} />
      ))}
    </svg>
  );
}

/** A map of images, which shows the one under the pointer, or the one that the arrow keys have reached. */
export function Scatter({ label, points, groupName, note }: Props) {
  const { open, thumbnails, backend } = usePage();
  const sourceOf = usePictureSource();
  const [active, setActive] = useState<ScatterPoint>();
  // Dots of one colour say little, so such a map starts with its pictures.
  const [tiled, setTiled] = useState(() => points.every(({ group }) => group < 0));
  const { groups, dots, pictured, stops } = useMemo(() => {
    const groups = [...new Set(points.map((point) => point.group))].sort((a, b) => a - b);
    const pictured = points.filter(({ hash }) => sourceOf(hash));
    const stops = [...(pictured.length > 0 ? pictured : points)].sort((a, b) => a.x - b.x);
    return { groups, dots: <Dots points={points} groups={groups} />, pictured, stops };
  }, [points, thumbnails, backend]);
  if (points.length === 0) return null;

  const under = (event: MouseEvent & { currentTarget: HTMLElement }) => {
    const box = event.currentTarget.getBoundingClientRect();
    const [x, y] = [
      (100 * (event.clientX - box.left)) / box.width,
      (100 * (event.clientY - box.top)) / box.height,
    ];
    const nearest = stops.reduce((best, point) =>
      distance(point, x, y) < distance(best, x, y) ? point : best,
    );
    return distance(nearest, x, y) < 12 ? nearest : undefined;
  };
  const step = (event: KeyboardEvent) => {
    if (arrowStep(event) === 0) return;
    event.preventDefault();
    setActive(stops.at(active ? (stops.indexOf(active) + arrowStep(event)) % stops.length : 0));
  };
  const show = (point: ScatterPoint | undefined) => {
    const hashes = stops.map(({ hash }) => hash);
    if (point) open?.(hashes, stops.indexOf(point));
  };
  const picture = (point: ScatterPoint) =>
    sourceOf(point.hash) && (
      <img src={sourceOf(point.hash)} alt="" style={{ borderColor: groupColour(point.group) }} />
    );
  return (
    <figure class="map">
      <button
        class="scatter"
        aria-label={`${label}. The arrow keys go from image to image, and Enter opens one.`}
        onPointerMove={(event) => setActive(under(event))}
        onPointerLeave={() => setActive(undefined)}
        onBlur={() => setActive(undefined)}
        onKeyDown={step}
        // A click that comes from the keyboard has no place of its own.
        onClick={(event) => show(event.detail === 0 ? (active ?? stops[0]) : under(event))}
      >
        {dots}
        {tiled &&
          spacedOut(pictured).map((point, index) => (
            <span key={index} class="tile" style={position(point)}>
              {picture(point)}
            </span>
          ))}
        {active && <span class="ring" style={position(active)} />}
        {active && (
          <span
            class={active.y < 0.45 ? "peek below" : "peek"}
            style={{ ...position(active), "--x": active.x }}
          >
            {picture(active)}
            {groupName(active.group)}
          </span>
        )}
      </button>
      <figcaption class="key">
        {groups.length > 1 &&
          groups.map((group) => (
            <span key={group}>
              <Swatch group={group} /> {groupName(group)}
            </span>
          ))}
        {note && <span>{note}</span>}
        {pictured.length > 0 && (
          <label>
            <input type="checkbox" checked={tiled} onChange={() => setTiled(!tiled)} /> Pictures
          </label>
        )}
      </figcaption>
    </figure>
  );
}
