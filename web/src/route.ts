import { useLayoutEffect, useState } from "preact/hooks";

export type ViewName =
  | "summary"
  | "guide"
  | "pair"
  | "accuracy"
  | "audit"
  | "evolution"
  | "compare"
  | "subclasses"
  | "clusters"
  | "bridge"
  | "labels"
  | "decisions"
  | "about";

/** A view, and the classes to show in it, if any. It lives in the address, so Back and reloading work. */
export interface Route {
  view: string;
  targets: string[];
}

export const linkToView = (view: string, targets: string[] = []) =>
  `#${new URLSearchParams([["view", view], ...targets.map((name) => ["class", name])]).toString()}`;

export const linkTo = (view: ViewName, ...targets: string[]) => linkToView(view, targets);

function currentRoute(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { view: fields.get("view") ?? "summary", targets: fields.getAll("class") };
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

/** Classes that the reader picks within a view. The address follows, but the keyboard keeps its place. */
export function useChosenClasses(view: ViewName): [string[], (names: string[]) => void] {
  const route = useRoute();
  const [picked, setPicked] = useState<{ on: Route; names: string[] }>();
  const choose = (names: string[]) => {
    history.replaceState(history.state, "", location.href.replace(/#.*|$/, "") + linkTo(view, ...names));
    setPicked({ on: route, names });
  };
  return [picked?.on === route ? picked.names : route.targets, choose];
}
