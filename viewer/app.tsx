import type { ComponentChildren, VNode } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import type { Row, RunList } from "../src/cli/view/api.ts";
import { nextAfter, useWaiting, type Waiting } from "./lib/inbox.ts";
import { SHORTCUTS, showShortcuts } from "./lib/keys.ts";
import { useLive, type Live } from "./lib/live.ts";
import { link, useRoute, type Route } from "./lib/route.ts";
import { toggleTheme } from "./lib/theme.ts";
import { plural } from "./lib/words.ts";
import { Board } from "./pages/board.tsx";
import { FeaturePage } from "./pages/feature.tsx";
import { Inbox } from "./pages/inbox.tsx";
import { Runs } from "./pages/runs.tsx";
import { StatsPage } from "./pages/stats.tsx";
import { Empty, Loaded, Trouble } from "./parts/states.tsx";
import { Toast } from "./parts/toast.tsx";
import { RunPage } from "./run/page.tsx";

const PAGES = new Map([
  ["", "Inbox"],
  ["runs", "Runs"],
  ["features", "Features"],
  ["stats", "Statistics"],
]);

function Page({
  route: { parts, query },
  list,
  rows,
  waiting,
}: {
  route: Route;
  list: Live<RunList>;
  rows: Row[];
  waiting: Waiting;
}): VNode {
  const [page = "", name, ...rest] = parts;
  const unread = list.data?.unread ?? 0;
  if (page === "runs" && name !== undefined) return <RunPage name={name} parts={rest} />;
  if (page === "features" && name !== undefined) return <FeaturePage name={name} tab={rest[0]} />;
  return (
    <>
      <h1>{PAGES.get(page) ?? "Not found"}</h1>
      {unread > 0 && <p class="muted">Reading {plural(unread, "older run")}…</p>}
      {page === "" && <Loaded live={list}>{() => <Inbox rows={rows} waiting={waiting} whole={unread === 0} />}</Loaded>}
      {page === "runs" && <Loaded live={list}>{() => <Runs rows={rows} query={query} />}</Loaded>}
      {page === "features" && <Board rows={rows} />}
      {page === "stats" && <StatsPage />}
      {!PAGES.has(page) && (
        <Empty title="There is no such page">
          <a href="#/">Go to the inbox</a>
        </Empty>
      )}
    </>
  );
}

/** One record that the page cannot draw must not blank the rest. */
function Guard({ children }: { children: ComponentChildren }): VNode {
  const error: unknown = useErrorBoundary()[0];
  if (!(error instanceof Error)) return <>{children}</>;
  return (
    <Trouble
      problem={{ what: "this cannot be drawn", why: error.message, fix: "see it in a terminal, with gantry status" }}
    />
  );
}

export function App(): VNode {
  const route = useRoute();
  const list = useLive<RunList>("/runs", ({ rows, unread }) =>
    unread > 0 ? 0 : rows.some(({ status }) => status === "checking") ? 400 : 1200,
  );
  const main = useRef<HTMLElement>(null);
  const [page = "", name] = route.parts;
  const place = link(...route.parts.slice(0, 2));
  // What was ready when the server last answered may no longer be.
  const rows = (list.data?.rows ?? []).map((row) =>
    list.problem && row.status === "ready" ? { ...row, status: "checking" as const } : row,
  );
  const waiting = useWaiting(rows);
  const needy = waiting.needy.length;
  const next = nextAfter(waiting, name);
  useEffect(() => {
    document.title = `${needy > 0 ? `(${needy}) ` : ""}${name ?? PAGES.get(page) ?? "Not found"} · gantry`;
  }, [needy, place]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [place]);
  return (
    <>
      <header class="top">
        <a class="brand" href="#/">
          <img src="/static/icon.svg" alt="" width="22" height="22" />
          gantry
        </a>
        <span class="muted repository">{list.data?.repository}</span>
        <nav aria-label="Pages">
          {[...PAGES].map(([each, label]) => (
            <a key={each} href={link(each)} aria-current={each === page ? "page" : undefined}>
              {label}
              {each === "" && needy > 0 && <span class="count urgent">{needy}</span>}
            </a>
          ))}
        </nav>
        <span class="grow" />
        {next && (
          <a href={link("runs", next.run)} title={`The next run that needs you: ${next.run}`} data-next>
            Next
          </a>
        )}
        <a href="/docs/">Manual</a>
        <button class="icon keys" aria-label="Keyboard shortcuts" onClick={showShortcuts}>
          ?
        </button>
        <button class="icon theme" aria-label="Switch between light and dark" onClick={toggleTheme} />
      </header>
      <main class="page" ref={main} tabIndex={-1}>
        <Guard key={place}>
          <Page route={route} list={list} rows={rows} waiting={waiting} />
        </Guard>
      </main>
      <Toast />
      <dialog class="card" aria-label="Keyboard shortcuts">
        <form method="dialog" class="stack">
          <h2>Keyboard shortcuts</h2>
          {SHORTCUTS.map(([keys, does]) => (
            <p key={keys} class="cluster">
              <span class="grow">{does}</span>
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </p>
          ))}
          <button>Close</button>
        </form>
      </dialog>
    </>
  );
}
