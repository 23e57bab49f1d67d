import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Row } from "../../src/cli/view/api.ts";
import { useNow } from "../lib/live.ts";
import { link } from "../lib/route.ts";
import { ago, count, dollars } from "../lib/words.ts";
import { Badge } from "./badge.tsx";
import { Inline } from "./layout.tsx";

const PAGE = 50;

export function Rows({ rows }: { rows: Row[] }): VNode {
  const [shown, setShown] = useState(PAGE);
  const now = useNow(20_000);
  return (
    <>
      <ul class="card rows">
        {rows.slice(0, shown).map(({ run, title, status, reason, profile, step, round, proven, usd, updated }) => (
          <li key={run}>
            <a href={link("runs", run)} class="run-row" data-row>
              <Badge of={status} />
              <span class="what">
                <strong>{title}</strong>
                <span class="muted">
                  {[run, profile, step, round > 0 && `round ${round}`].filter(Boolean).join(" · ")}
                </span>
                {reason !== null && (
                  <span class="reason">
                    <Inline text={reason} />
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
