import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Row } from "../../src/cli/view/api.ts";
import { useNow } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { ago, count, dollars } from "../lib/words.ts";
import { Badge } from "./badge.tsx";
import { Inline } from "./layout.tsx";

const PAGE = 50;

const MOST_WARNINGS = 4;

function Link({ row, now }: { row: Row; now: number }): VNode {
  const { run, title, status, reason, warnings, profile, step, round, proven, usd, updated } = row;
  const more = warnings.length - MOST_WARNINGS;
  return (
    <a href={link("runs", run)} class="run-row" data-row>
      <Badge of={status} />
      <span class="what">
        <strong>{title}</strong>
        <span class="muted">
          {[run, row.isTeams && "in another clone", profile, step, round > 0 && `round ${round}`]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {reason !== null && (
          <span class="reason">
            <Inline text={reason} />
          </span>
        )}
        {warnings.length > 0 && (
          <span class="warnings">
            {[...warnings.slice(0, MOST_WARNINGS), ...(more > 0 ? [`${more} more`] : [])].map((text) => (
              <span key={text} title={text}>
                {text}
              </span>
            ))}
          </span>
        )}
      </span>
      <span class="facts muted">
        <span>{proven[1] > 0 && `${proven[0]}/${proven[1]} proven`}</span>
        <span>{usd !== null && dollars(usd)}</span>
        <time dateTime={updated} title={updated}>
          {ago(updated, now)}
        </time>
      </span>
    </a>
  );
}

export function Rows({ rows, actions }: { rows: Row[]; actions?: (row: Row) => VNode }): VNode {
  const [shown, setShown] = useState(PAGE);
  const now = useNow(20_000);
  return (
    <>
      <ul class="card rows">
        {rows.slice(0, shown).map((row) => (
          <li key={row.run} class={actions && "with-actions"}>
            <Link row={row} now={now} />
            {actions?.(row)}
          </li>
        ))}
      </ul>
      {rows.length > shown && (
        <button class="more" onClick={() => setShown(shown + 4 * PAGE)}>
          Show more of the other {count(rows.length - shown)}
        </button>
      )}
    </>
  );
}
