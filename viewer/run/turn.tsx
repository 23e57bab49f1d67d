import type { VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import { runApi } from "../lib/client.ts";
import { link } from "../lib/route.ts";
import { agent, dollars, duration, seat } from "../lib/words.ts";
import { Badge } from "../parts/badge.tsx";
import { Inline, Said, Tabs } from "../parts/layout.tsx";
import { Empty } from "../parts/states.tsx";
import { Diff } from "./diff.tsx";
import { saidIn } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";

export function TurnView({
  run: { id, status, stays },
  number,
  tab,
}: {
  run: RunDetail;
  number?: string;
  tab?: string;
}): VNode {
  const turns = stays.flatMap((stay) => stay.turns);
  const at = turns.findIndex(({ turn }) => String(turn) === number);
  const turn = turns[at];
  if (!turn)
    return (
      <Empty title="There is no such turn">
        <a href={link("runs", status.run, "timeline")}>Pick one from the timeline</a>
      </Empty>
    );
  const { start, end, usage, attempt, result } = turn;
  const to = (each: number, ...rest: string[]): string => link("runs", status.run, "turns", each, ...rest);
  const facts = [
    turn.role,
    agent(turn),
    attempt > 1 && `attempt ${attempt}`,
    end && duration(Date.parse(end.at) - Date.parse(start.at)),
    usage?.usd !== undefined && dollars(usage.usd),
  ];
  const tried = result?.kind === "answered" ? (result.account.validation ?? []) : [];
  const found = result?.kind === "answered" ? (result.account.findings ?? []) : [];
  return (
    <>
      <div class="stack">
        <div class="cluster">
          <h2>
            Turn {turn.turn}: {seat(turn)}
          </h2>
          <Badge of={turn.outcome ?? "running"} />
          <span class="muted grow facts-line">{facts.filter(Boolean).join(" · ")}</span>
          {Object.entries({ Previous: turns[at - 1], Next: turns[at + 1] }).map(
            ([label, other]) =>
              other && (
                <a key={label} class="button" href={to(other.turn)}>
                  {label}
                </a>
              ),
          )}
        </div>
        <Said text={saidIn(turn)} />
        {found.map(({ severity, summary, file, line }, index) => (
          <p key={index} class="said">
            <Badge of={severity} /> {file !== undefined && <code>{line === undefined ? file : `${file}:${line}`}</code>}{" "}
            <Inline text={summary} />
          </p>
        ))}
        {tried.map(({ ac, result, evidence }) => (
          <p key={ac} class="said">
            <span class="id">{ac}</span> <Badge of={result} /> {evidence}
          </p>
        ))}
        {result && "kept" in result && result.kept && (
          <p class="muted">
            Work that was set aside is kept as <code>{result.kept.slice(0, 10)}</code>.
          </p>
        )}
      </div>
      <Tabs
        label="This turn"
        tabs={[
          { href: to(turn.turn), label: "Transcript", current: tab !== "diff" },
          { href: to(turn.turn, "diff"), label: "Diff", current: tab === "diff" },
        ]}
      />
      {tab === "diff" ? (
        <Diff
          api={runApi(status.run, `/changes?turn=${turn.turn}&at=${end?.seq ?? ""}`)}
          none={end ? "This turn changed no file" : "Its changes appear when the turn has ended"}
        />
      ) : (
        <Transcript key={`${id} ${turn.turn}`} api={runApi(status.run, `/transcript?turn=${turn.turn}`)} live={!end} />
      )}
    </>
  );
}
