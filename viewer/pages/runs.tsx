import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Row } from "../../src/cli/view/api.ts";
import { setQuery } from "../lib/route.ts";
import { count, plural } from "../lib/words.ts";
import { labelOf } from "../parts/badge.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty } from "../parts/states.tsx";
import { NoRuns } from "./inbox.tsx";

const FILTERS = [
  { key: "status", label: "Status", show: labelOf },
  { key: "profile", label: "Profile", show: String },
] as const;

export function Runs({ rows, query }: { rows: Row[]; query: URLSearchParams }): VNode {
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (query.get("q") === "") box.current?.focus();
  }, []);
  if (rows.length === 0) return <NoRuns />;

  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/);
  const found = rows.filter((row) => {
    const text = `${row.run} ${row.title} ${row.names} ${row.reason ?? ""} ${row.step ?? ""}`.toLowerCase();
    return (
      words.every((word) => text.includes(word)) &&
      FILTERS.every(({ key }) => (query.get(key) ?? row[key]) === row[key])
    );
  });
  return (
    <>
      <div class="filters" role="search">
        <input
          ref={box}
          type="search"
          aria-label="Search runs"
          placeholder="Search by name, title, branch, ticket or reason"
          value={query.get("q") ?? ""}
          onInput={({ currentTarget }) => setQuery("q", currentTarget.value)}
        />
        {FILTERS.map(({ key, label, show }) => (
          <select
            key={key}
            aria-label={label}
            value={query.get(key) ?? ""}
            onChange={({ currentTarget }) => setQuery(key, currentTarget.value)}
          >
            <option value="">Any {key}</option>
            {[...new Set([...rows.map((row) => row[key]), query.get(key) ?? ""])]
              .filter(Boolean)
              .sort()
              .map((value) => (
                <option key={value} value={value}>
                  {show(value)}
                </option>
              ))}
          </select>
        ))}
        <span class="muted" role="status">
          {found.length < rows.length && `${count(found.length)} of `}
          {plural(rows.length, "run")}
        </span>
      </div>
      {found.length > 0 ? (
        <Rows rows={found} />
      ) : (
        <Empty title="No run matches">
          <a href="#/runs">Clear the search and the filters</a>
        </Empty>
      )}
    </>
  );
}
