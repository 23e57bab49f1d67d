import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Row } from "../../src/cli/view/api.ts";
import type { Waiting } from "../lib/inbox.ts";
import { count, plural } from "../lib/words.ts";
import { Section } from "../parts/layout.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty } from "../parts/states.tsx";
import { RunNeeds } from "./needs.tsx";

export function NoRuns(): VNode {
  return (
    <Empty title="No runs yet">
      Start one with <code>gantry start ticket.md</code>, and it will appear here.
    </Empty>
  );
}

/** Nothing opens by itself, so that a second click cannot land on the next run's Approve. */
function Actions({ row, dismiss }: { row: Row; dismiss: () => void }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <div class="cluster actions">
        {row.status !== "damaged" && (
          <button aria-expanded={isOpen} aria-label={`Act on ${row.run}`} onClick={() => setOpen(!isOpen)}>
            Act
          </button>
        )}
        <button aria-label={`Dismiss ${row.run}`} onClick={dismiss}>
          Dismiss
        </button>
      </div>
      {isOpen && <RunNeeds name={row.run} />}
    </>
  );
}

export function Inbox({ rows, waiting, whole }: { rows: Row[]; waiting: Waiting; whole: boolean }): VNode {
  if (rows.length === 0) return <NoRuns />;
  const { needy, ready, dismissed, toggle } = waiting;
  const running = rows.filter(({ status }) => status === "running");
  const checking = rows.filter(({ status }) => status === "checking");
  const actions = (row: Row): VNode => <Actions row={row} dismiss={() => toggle(row)} />;
  return (
    <>
      <Section title="Needs you" note={needy.length > 0 ? count(needy.length) : undefined}>
        {needy.length > 0 ? (
          <Rows rows={needy} actions={actions} />
        ) : (
          <Empty title={whole && checking.length === 0 ? "Nothing needs you" : "Nothing so far"}>
            Questions, gates and blocked runs appear here.
          </Empty>
        )}
      </Section>
      {ready.length > 0 && (
        <Section title="Ready for your review" note={count(ready.length)}>
          <Rows rows={ready} actions={actions} />
        </Section>
      )}
      {running.length > 0 && (
        <Section title="At work" note={count(running.length)}>
          <Rows rows={running} />
        </Section>
      )}
      {checking.length > 0 && <p class="muted">Checking the branches of {plural(checking.length, "finished run")}…</p>}
      {dismissed.length > 0 && (
        <details class="dismissed">
          <summary class="muted">{count(dismissed.length)} dismissed, until something happens to them</summary>
          <Rows
            rows={dismissed}
            actions={(row) => (
              <div class="cluster actions">
                <button aria-label={`Restore ${row.run}`} onClick={() => toggle(row)}>
                  Restore
                </button>
              </div>
            )}
          />
        </details>
      )}
    </>
  );
}
