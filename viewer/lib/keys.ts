import { toggleTheme } from "./theme.ts";

const PLACES: Record<string, string> = { i: "#/", r: "#/runs", f: "#/features", s: "#/stats" };

export const SHORTCUTS = [
  ["g i", "Inbox"],
  ["g r", "Runs"],
  ["g f", "Features"],
  ["g s", "Statistics"],
  ["n", "The next run that needs you"],
  ["/", "Search the runs"],
  ["j k", "Next and previous row"],
  ["Ctrl Enter", "Send the text that you are writing"],
  ["t", "Light or dark"],
  ["?", "This list"],
] as const;

export const showShortcuts = (): void => document.querySelector("dialog")?.showModal();

function moveBy(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findIndex((row) => row === document.activeElement);
  rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.focus();
}

function search(): void {
  const box = document.querySelector<HTMLElement>("input[type=search]");
  if (box) box.focus();
  else location.hash = "#/runs?q=";
}

const KEYS: Record<string, () => void> = {
  j: () => moveBy(1),
  k: () => moveBy(-1),
  n: () => document.querySelector<HTMLElement>("[data-next]")?.click(),
  "/": search,
  t: toggleTheme,
  "?": showShortcuts,
};

export function listenToKeys(): void {
  let previous = "";
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (target instanceof HTMLElement && target.matches("input, textarea, select")) {
      if (key === "Escape") target.blur();
      if (key === "Enter" && (ctrlKey || metaKey)) target.closest<HTMLFormElement>("form[data-keyed]")?.requestSubmit();
      return;
    }
    if (ctrlKey || metaKey || altKey) return;
    const place = previous === "g" ? PLACES[key] : undefined;
    previous = key;
    if (place !== undefined) location.hash = place;
    else if (KEYS[key]) {
      event.preventDefault();
      KEYS[key]();
    }
  });
}
