// All that the page shows follows from its address, so any view can be linked to.
import { useEffect, useState } from "preact/hooks";

export interface Route {
  parts: string[];
  query: URLSearchParams;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function current(): Route {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return { parts: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query.join("?")) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    addEventListener("hashchange", () => setRoute(current()));
    setRoute(current());
  }, []);
  return route;
}

export const link = (...parts: (string | number)[]): string => `#/${parts.map(encodeURIComponent).join("/")}`;

/** Changes a filter without adding to the browser's history. */
export function setQuery(name: string, value: string): void {
  const { parts, query } = current();
  if (value === "") query.delete(name);
  else query.set(name, value);
  history.replaceState(null, "", link(...parts) + (query.size > 0 ? `?${query.toString()}` : ""));
  dispatchEvent(new Event("hashchange"));
}

/** An address from a ticket, a plan or a record may be a script. */
export const webAddress = (url: string | null | undefined): string | undefined =>
  url && /^https?:\/\//i.test(url) ? url : undefined;
