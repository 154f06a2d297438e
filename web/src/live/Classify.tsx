import { useEffect, useState } from "preact/hooks";
import { percent } from "../format";
import { Contest, reasonsCaption } from "../image/Reasons";
import { Notices } from "../parts/Notices";
import { Intro } from "../parts/Section";
import type { Classified } from "./api";
import { ask, useAsking } from "./client";
import { Outcome } from "./Outcome";

/** The server's limit. It hangs up on a larger file, and the browser then gives no reason. */
const largestMegabytes = 64;

async function classify(file: File) {
  if (file.size > 1e6 * largestMegabytes) throw new Error(`${file.name} is over ${largestMegabytes} MB.`);
  const headers = { "Content-Type": "application/octet-stream" };
  return {
    ...(await ask<Classified>("classify", {}, { method: "POST", headers, body: file })),
    name: file.name,
  };
}

/** Takes a file that is dropped anywhere on the page, or pasted. Gives whether one is being dragged over it. */
function useDropping(take: (file?: File) => void) {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const hover = (event: DragEvent) => {
      event.preventDefault(); // Or the browser leaves the page to show the file.
      setOver(event.type === "dragover");
      if (event.type === "drop") take(event.dataTransfer?.files[0]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, hover, { signal });
    document.addEventListener("paste", (event) => take(event.clipboardData?.files[0]), { signal });
    return () => listening.abort();
  }, []);
  return isOver;
}

const headline = (found: Classified) =>
  found.unlike_every_class
    ? `Unlike every class; the nearest is ${found.label}`
    : `${found.label}, with a probability of ${percent(found.probability)}`;

function Answer({ found }: { found: Classified & { name: string } }) {
  const unlike =
    "This image is far from the training images of every class. The classifier must still name one, so do not rely on it.";
  return (
    <>
      <Notices warnings={[...(found.unlike_every_class ? [unlike] : []), ...found.notes]} />
      <div class="card classified">
        <figure>
          <img src={`data:image/jpeg;base64,${found.preview}`} alt="What you gave" />
          <figcaption>{found.name}</figcaption>
        </figure>
        <div class="grounds">
          <h3>
            Why {found.label} and not {found.runner_up} ({percent(found.runner_up_probability)})
          </h3>
          <Contest
            predicted={found.label}
            rival={{ name: found.runner_up, lead: found.lead, marks: found.reasons }}
          />
          <p class="caption">{reasonsCaption}</p>
        </div>
      </div>
    </>
  );
}

export function Classify() {
  const [asked, start] = useAsking<Classified & { name: string }>();
  const take = (file?: File) => {
    if (file) start(() => classify(file));
  };
  const isOver = useDropping(take);
  return (
    <>
      <Intro
        title="Classify an image"
        lead="See which class the marks give a picture of your own, and why. The picture is not kept."
      />
      <label class={isOver ? "drop is-over" : "drop"}>
        <b>Drop an image here, paste one, or choose a file</b>
        <input
          type="file"
          class="unseen"
          onChange={({ currentTarget: input }) => {
            take(input.files?.[0]);
            input.value = "";
          }}
        />
        <span class="caption">
          JPEG, PNG, WebP, GIF, TIFF, HEIC, AVIF or BMP, up to {largestMegabytes} MB
        </span>
      </label>
      <Outcome asked={asked} waiting="Looking. The first image also loads the encoder…" headline={headline}>
        {(found) => <Answer found={found} />}
      </Outcome>
    </>
  );
}
