import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Backend } from "./backend";
import type { Framing, Hash, HeatMaps, Report } from "./data";
import { hashDigits } from "./decide/imageSet";

/** What small parts need to know, however deep they lie. */
export interface Page {
  thumbnails: Report["thumbnails"];
  heatMaps?: HeatMaps;
  /** The different ones of the run's parts. */
  framings?: Framing[];
  backend?: Backend;
  /** The class that the reader followed a link to. */
  target: string | null;
  /** Paper has no "show more". */
  printing: boolean;
  /** Shows one image large, with the others a key press away. */
  open?: (hashes: Hash[], index: number) => void;
}

export const PageContext = createContext<Page>({ thumbnails: {}, target: null, printing: false });

export const usePage = () => useContext(PageContext);

/** The address of an image's thumbnail, if there is any to be had. */
export function usePictureSource(): (hash: Hash) => string | undefined {
  const { thumbnails, backend } = usePage();
  return (hash) => {
    const thumbnail = thumbnails[hash.slice(0, hashDigits)];
    return thumbnail ? `data:image/jpeg;base64,${thumbnail}` : backend?.imageUrl(hash, "thumbnail");
  };
}
