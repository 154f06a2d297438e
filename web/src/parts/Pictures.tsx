import type { ComponentChildren } from "preact";
import type { Hash } from "../data";
import { usePage } from "../page";

interface Props {
  hashes: Hash[];
  /** What they are, for those who cannot see them. */
  of: string;
  /** How many fill a row. */
  columns: number;
  rows?: number;
  caption?: ComponentChildren;
}

/** A block of thumbnails. Those that the report lacks are passed over; with none, so is the caption. */
export function Pictures({ hashes, of, columns, rows = 1, caption }: Props) {
  const { thumbnails } = usePage();
  const pictures = hashes.flatMap((hash) => thumbnails[hash] ?? []).slice(0, columns * rows);
  if (pictures.length === 0) return null;
  return (
    <figure class="pictures" style={{ "--columns": columns }}>
      <div role="img" aria-label={of}>
        {pictures.map((picture, index) => (
          <img key={index} src={`data:image/jpeg;base64,${picture}`} alt="" />
        ))}
      </div>
      {caption && <figcaption>{caption}</figcaption>}
    </figure>
  );
}
