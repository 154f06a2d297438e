import type { Framing, Result } from "../data";

export function framingsOf({ describe, subclasses, compare }: Result): Framing[] {
  const all = [describe, subclasses, compare].flatMap((part) => part?.framing ?? []);
  return [...new Map(all.map((framing) => [JSON.stringify(framing), framing])).values()];
}

/** A centre crop lies within the image's central square, whatever its shape, so CSS alone can cut it out. */
export function Seen({ source, framing: { by, upright, crop } }: { source: string; framing: Framing }) {
  const unturned = upright ? "" : ` The ${by} saw it as stored, not turned by any EXIF tag.`;
  if (!crop) return <p class="caption">{unturned}</p>;
  return (
    <figure class="seen">
      <div style={{ aspectRatio: `${crop.width} / ${crop.height}` }}>
        <img src={source} alt={`The part that the ${by} saw`} style={{ width: `${100 / crop.width}%` }} />
      </div>
      <figcaption class="caption">
        The {by} saw only this part.{unturned}
      </figcaption>
    </figure>
  );
}
