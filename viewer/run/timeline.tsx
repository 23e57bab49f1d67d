import { Fragment, type VNode } from "preact";
import type { RunDetail } from "../../src/cli/view/api.ts";
import type { Moment, Turn } from "../../src/run/history.ts";
import { useNow } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { agent, capital, duration, plural, seat } from "../lib/words.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { Empty } from "../parts/states.tsx";

export function saidIn({ result }: Turn): string {
  if (!result) return "";
  if (result.kind === "answered") return result.account.summary;
  if (result.kind === "asked") return result.question;
  if (result.kind === "rejected") return result.finding.summary;
  return "reason" in result ? result.reason : "";
}

interface Item {
  start: Moment;
  end?: Moment;
  round: number;
  name: string;
  who: string;
  outcome: string;
  href?: string;
}

function itemsOf({ stays, status, graph }: RunDetail): Item[] {
  return stays.flatMap(({ step, round, start, end, worked, outcome, turns }): Item[] => {
    if (turns.length > 0)
      return turns.map((turn) => ({
        start: turn.start,
        end: turn.end,
        round,
        name: seat(turn),
        who: `${turn.role} · ${agent(turn)}`,
        outcome: turn.outcome ?? "running",
        href: link("runs", status.run, "turns", turn.turn),
      }));
    const who = graph.steps.find(({ name }) => name === step)?.who ?? "";
    const isAtWork = !end && !worked && status.status === "running";
    const word = outcome ?? (end ? "left" : isAtWork ? "running" : "waiting");
    return [{ start, end: worked ?? end ?? (isAtWork ? undefined : start), round, name: step, who, outcome: word }];
  });
}

export function Timeline({ run }: { run: RunDetail }): VNode {
  const now = useNow(1000);
  const items = itemsOf(run);
  if (items.length === 0) return <Empty title="No step has begun" />;
  // Time in which nothing worked is cut out, or a night's wait for an answer would flatten every bar.
  let reached = 0;
  let idle = 0;
  const bars = items.map((item) => {
    const from = Date.parse(item.start.at);
    const to = item.end ? Date.parse(item.end.at) : now;
    idle += Math.max(0, from - reached);
    reached = Math.max(reached, to);
    return { ...item, offset: from - idle, took: to - from };
  });
  const share = (time: number): string => `${(100 * time) / Math.max(1, reached - idle)}%`;
  const notes = (after: number, before: number): VNode[] =>
    run.notes
      .filter(({ seq }) => seq > after && seq < before)
      .map(({ seq, text }) => (
        <li key={`${seq} ${text}`} class="note">
          {capital(text)}
        </li>
      ));
  return (
    <ol class="card rows timeline">
      {run.earlier > 0 && (
        <li class="note">
          {plural(run.earlier, "earlier step")} left out; <code>gantry record</code> lists all.
        </li>
      )}
      {bars.map(({ start, round, name, who, outcome, href, offset, took }, index) => {
        const cells = (
          <>
            <span class="what">
              <strong>{name}</strong>
              <span class="muted">{who}</span>
            </span>
            <span class={`span ${toneOf(outcome)}`}>
              <span style={{ left: share(offset), width: share(took) }} />
            </span>
            <time class="muted" dateTime={start.at} title={start.at}>
              {duration(took)}
            </time>
            <Badge of={outcome} />
          </>
        );
        return (
          <Fragment key={start.seq}>
            {round !== bars[index - 1]?.round && <li class="round">Round {round}</li>}
            <li>
              {href === undefined ? (
                <div class="turn-row">{cells}</div>
              ) : (
                <a class="turn-row" href={href} data-row>
                  {cells}
                </a>
              )}
            </li>
            {notes(index === 0 && run.earlier === 0 ? 0 : start.seq, bars[index + 1]?.start.seq ?? Infinity)}
          </Fragment>
        );
      })}
    </ol>
  );
}
