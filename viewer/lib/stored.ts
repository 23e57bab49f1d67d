import { useEffect, useState } from "preact/hooks";

/** A list that this browser keeps, through a reload, a closed tab and a restart of the viewer. */
export function useStored<T>(key: string): [T[], (items: T[]) => void] {
  const [, setChanges] = useState(0);
  useEffect(() => {
    const redraw = (): void => setChanges((changes) => changes + 1);
    addEventListener("storage", redraw);
    return () => removeEventListener("storage", redraw);
  }, []);
  function store(items: T[]): void {
    if (items.length === 0) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(items));
    // The browser tells only the other tabs.
    dispatchEvent(new Event("storage"));
  }
  return [JSON.parse(localStorage.getItem(key) ?? "[]") as T[], store];
}
