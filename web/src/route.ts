import { useLayoutEffect, useState } from "preact/hooks";

export type ViewName = "summary" | "guide" | "accuracy" | "audit" | "subclasses" | "labels" | "about";

/** A view, and the class to show in it, if any. It lives in the address, so Back and reloading work. */
export interface Route {
  view: string;
  target: string | null;
}

export const linkTo = (view: ViewName, target?: string) =>
  `#${new URLSearchParams(target === undefined ? { view } : { view, class: target }).toString()}`;

function currentRoute(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { view: fields.get("view") ?? "summary", target: fields.get("class") };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
