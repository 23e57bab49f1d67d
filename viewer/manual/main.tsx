// The manual's search. Its pages are plain HTML, and can be read without this.
import MiniSearch from "minisearch";
import { render, type VNode } from "preact";
import { useState } from "preact/hooks";
import { applyTheme, toggleTheme } from "../lib/theme.ts";

interface Passage {
  id: string;
  page: string;
  heading: string;
  text: string;
}

/** The words of a question that say nothing of its subject. */
const FILLERS = new Set("a an and can do does how i in is it mean means my of the to what with".split(" "));

const index = new MiniSearch<Passage>({
  fields: ["heading", "page", "text"],
  storeFields: ["heading", "page", "text"],
  processTerm: (term) => {
    const word = term.toLowerCase().replaceAll("`", "");
    return FILLERS.has(word) ? null : word;
  },
  searchOptions: { boost: { heading: 4, page: 2 }, prefix: true, fuzzy: 0.15, combineWith: "AND" },
});
let filled: Promise<void> | undefined;
const fill = (): Promise<void> =>
  (filled ??= fetch("search.json").then(async (response) => index.addAll((await response.json()) as Passage[])));

function around(text: string, word = ""): string {
  const from = Math.max(0, text.toLowerCase().indexOf(word) - 50);
  return `${from > 0 ? "…" : ""}${text.slice(from, from + 160)}…`;
}

function Search(): VNode {
  const [query, setQuery] = useState("");
  const [state, setState] = useState<"Loading…" | "No page matches." | "gantry does not answer. Start it again.">(
    "Loading…",
  );
  const hits = index.search(query).slice(0, 12) as unknown as (Passage & { terms: string[] })[];
  const load = (): void =>
    void fill().then(
      () => setState("No page matches."),
      () => setState("gantry does not answer. Start it again."),
    );
  const onKeyDown = (event: KeyboardEvent): void => {
    const stops = [...document.querySelectorAll<HTMLElement>("#search input, #search a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") setQuery("");
    if (event.key === "Enter" && event.target === stops[0]) stops[1]?.click();
    if (step === undefined) return;
    event.preventDefault();
    stops[stops.findIndex((stop) => stop === event.target) + step]?.focus();
  };
  return (
    <div role="search" onKeyDown={onKeyDown}>
      <input
        type="search"
        aria-label="Search the manual"
        placeholder="Search the manual"
        value={query}
        onFocus={load}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      {query.trim() !== "" && (
        <ul class="card rows hits">
          {hits.map(({ id, page, heading, text, terms }) => (
            <li key={id}>
              <a class="what padded" href={id} onClick={() => setTimeout(() => setQuery(""))}>
                <strong>{heading === page ? page : `${page} › ${heading}`}</strong>
                <span class="muted">{around(text, terms[0])}</span>
              </a>
            </li>
          ))}
          {hits.length === 0 && <li class="padded muted">{state}</li>}
        </ul>
      )}
    </div>
  );
}

applyTheme();
document.querySelector(".theme")?.addEventListener("click", toggleTheme);
const place = document.querySelector("#search");
if (place) render(<Search />, place);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  place?.querySelector("input")?.focus();
});
