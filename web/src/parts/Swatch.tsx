// Each group has a colour and a shape, so that either is enough. Together they repeat after 40 groups.

const colours = 8;

/** Corners around the origin; a circle has none. */
const shapes = [
  "",
  "-.85,-.85 .85,-.85 .85,.85 -.85,.85",
  "0,-1.25 1.15,.85 -1.15,.85",
  "0,-1.25 1.25,0 0,1.25 -1.25,0",
  "0,1.25 1.15,-.85 -1.15,-.85",
].map((corners) => (corners ? corners.split(" ").map((corner) => corner.split(",").map(Number)) : []));

/** Groups count from 0; -1 is none. */
export const groupColour = (group: number) => (group < 0 ? "var(--edge)" : `var(--group-${group % colours})`);

export function symbolPath(group: number, x: number, y: number, radius: number): string {
  const corners = shapes[group % shapes.length] ?? [];
  if (corners.length === 0)
    return `M${x - radius},${y}a${radius},${radius} 0 1 0 ${2 * radius},0a${radius},${radius} 0 1 0 ${-2 * radius},0`;
  return `M${corners.map(([across = 0, down = 0]) => `${x + radius * across},${y + radius * down}`).join("L")}Z`;
}

export function Swatch({ group }: { group: number }) {
  return (
    <svg class="swatch" viewBox="-1.3 -1.3 2.6 2.6" aria-hidden="true">
      <path d={symbolPath(group, 0, 0, 1)} style={{ fill: groupColour(group) }} />
    </svg>
  );
}
