import { useState } from "preact/hooks";
import type { Explanation, Hash } from "../data";
import { isMoved, unmoved } from "../decide/edits";
import { groupTitle, hashDigits, type ImageRow, rowTitle } from "../decide/imageSet";
import { MoveForm } from "../decide/MoveForm";
import { type Review, useReview } from "../decide/review";
import { usePage, usePictureSource } from "../page";
import { arrowStep } from "../parts/arrows";
import { Dialog } from "../parts/Dialog";
import { Heat, HeatKey } from "../parts/Heat";
import { explanationOf, Reasons } from "./Reasons";
import { Seen } from "./Seen";

function Enlarged({ hash }: { hash: Hash }) {
  const { backend, heatMaps, framings } = usePage();
  const small = usePictureSource()(hash);
  const full = backend?.imageUrl(hash, "full");
  const [missing, setMissing] = useState(false);
  const isFull = full !== undefined && !missing;
  const heat = heatMaps?.images[hash.slice(0, hashDigits)];
  if (!small) return null;
  return (
    <div class={isFull ? "enlarged full" : "enlarged"}>
      <img src={isFull ? full : small} alt="The image" onError={() => setMissing(true)} />
      {isFull && (
        <a href={full} target="_blank" rel="noreferrer">
          Open at full size
        </a>
      )}
      {missing && <p class="caption">The original has been changed or moved, so this is a small copy.</p>}
      {framings?.map((framing, index) => (
        <Seen key={index} source={small} framing={framing} />
      ))}
      {heat && (
        <figure>
          <div class="picture">
            <img src={small} alt="Where the model looks in the image" />
            <Heat map={heat} />
          </div>
          <figcaption>
            <HeatKey />
          </figcaption>
        </figure>
      )}
    </div>
  );
}

function Labelling({ review, row }: { review: Review; row: ImageRow }) {
  const now = review.now();
  return (
    <>
      <dl class="terms">
        <dt>File</dt>
        <dd>{rowTitle(row)}</dd>
        <dt>Label</dt>
        <dd>{row.oldLabel}</dd>
        {row.group && <dt>Found in</dt>}
        {row.group && (
          <dd>
            {groupTitle(row.group)}, {row.role}
          </dd>
        )}
        <dt>New label</dt>
        <dd>
          <b role="status">{now.label(row)}</b>{" "}
          {isMoved(now, row.hash) && (
            <button onClick={() => review.decide(unmoved(now, [row.hash]))}>Put back</button>
          )}
        </dd>
      </dl>
      <MoveForm review={review} hashes={[row.hash]} near={row.oldLabel} />
    </>
  );
}

interface Props {
  hashes: Hash[];
  start: number;
  reasons: Explanation[] | undefined;
  close: () => void;
}

/** One image, with all that is known of it. */
export function ImageDialog({ hashes, start, reasons, close }: Props) {
  const review = useReview();
  const [index, setIndex] = useState(start);
  const step = (by: number) => setIndex((index + by + hashes.length) % hashes.length);
  const press = (event: KeyboardEvent) => {
    const isInField = event.target instanceof HTMLElement && event.target.matches("input, select");
    if (!isInField && ["ArrowLeft", "ArrowRight"].includes(event.key)) step(arrowStep(event));
  };
  const hash = hashes[index] ?? "";
  const row = review?.now().images.find(hash)[0];
  const explanation = explanationOf(reasons, hash.slice(0, hashDigits));
  return (
    <Dialog title={row?.oldLabel ?? "Image"} wide close={close} onKeyDown={press}>
      <div class="image-sheet">
        <div>
          <Enlarged key={hash} hash={hash} />
          {hashes.length > 1 && (
            <p class="stepper">
              <button onClick={() => step(-1)}>Previous</button>
              <span class="quiet">
                {index + 1} of {hashes.length}
              </span>
              <button onClick={() => step(1)}>Next</button>
            </p>
          )}
        </div>
        <div>
          {review && row && <Labelling review={review} row={row} />}
          {explanation && <Reasons explanation={explanation} />}
        </div>
      </div>
    </Dialog>
  );
}
