import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Hash } from "../data";
import { usePage, usePictureSource } from "../page";
import { moveAmongButtons } from "./arrows";

interface Props {
  hashes: Hash[];
  /** What they are, for those who cannot see them. */
  of: string;
  /** How many fill a row. */
  columns: number;
  rows?: number;
  caption?: ComponentChildren;
  /** Laid over each picture. */
  overlay?: (hash: Hash) => ComponentChildren;
}

/** A block of thumbnails that open. Those that the report lacks are passed over; with none, so is the caption. */
export function Pictures({ hashes, of, columns, rows = 1, caption, overlay }: Props) {
  const { open } = usePage();
  const sourceOf = usePictureSource();
  const [lost, setLost] = useState<Hash[]>([]); // Served, a file may have gone since the run.
  const pictured = hashes.filter((hash) => sourceOf(hash) && !lost.includes(hash));
  const shown = pictured.slice(0, columns * rows);
  if (shown.length === 0) return null;
  return (
    <figure class="pictures" style={{ "--columns": columns }}>
      <div onKeyDown={moveAmongButtons}>
        {shown.map((hash, index) => (
          <button
            key={index}
            class="picture"
            tabIndex={index === 0 ? 0 : -1}
            onClick={() => open?.(pictured, index)}
          >
            <img
              src={sourceOf(hash)}
              alt={shown.length > 1 ? `${of}, ${index + 1}` : of}
              decoding="async"
              onError={() => setLost((others) => [...others, hash])}
            />
            {overlay?.(hash)}
          </button>
        ))}
      </div>
      {caption && <figcaption>{caption}</figcaption>}
    </figure>
  );
}
