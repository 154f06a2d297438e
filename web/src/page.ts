import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Report } from "./data";

/** What small parts need to know, however deep they lie. */
export interface Page {
  thumbnails: Report["thumbnails"];
  /** The class that the reader followed a link to. */
  target: string | null;
  /** Paper has no "show more". */
  printing: boolean;
}

export const PageContext = createContext<Page>({ thumbnails: {}, target: null, printing: false });

export const usePage = () => useContext(PageContext);
