import type { VNode } from "preact";
import type { Row, Standing } from "../../src/cli/view/api.ts";
import { count, plural } from "../lib/words.ts";
import { Section } from "../parts/layout.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty } from "../parts/states.tsx";

/** The most pressing first. */
const NEEDY: Standing[] = ["awaiting_human", "blocked", "failed", "interrupted", "damaged", "paused"];

export const needingYou = (rows: Row[]): Row[] =>
  NEEDY.flatMap((status) => rows.filter((row) => row.status === status));

export function NoRuns(): VNode {
  return (
    <Empty title="No runs yet">
      Start one with <code>gantry start ticket.md</code>, and it will appear here.
    </Empty>
  );
}

export function Inbox({ rows, whole }: { rows: Row[]; whole: boolean }): VNode {
  if (rows.length === 0) return <NoRuns />;
  const needy = needingYou(rows);
  const [ready, running, checking] = (["ready", "running", "checking"] as const).map((status) =>
    rows.filter((row) => row.status === status),
  ) as [Row[], Row[], Row[]];
  return (
    <>
      <Section title="Needs you" note={needy.length > 0 ? count(needy.length) : undefined}>
        {needy.length > 0 ? (
          <Rows rows={needy} />
        ) : (
          <Empty title={whole && checking.length === 0 ? "Nothing needs you" : "Nothing so far"}>
            Questions, gates and blocked runs appear here.
          </Empty>
        )}
      </Section>
      {running.length > 0 && (
        <Section title="At work" note={count(running.length)}>
          <Rows rows={running} />
        </Section>
      )}
      {ready.length > 0 && (
        <Section title="Ready for your review" note={count(ready.length)}>
          <Rows rows={ready} />
        </Section>
      )}
      {checking.length > 0 && <p class="muted">Checking the branches of {plural(checking.length, "finished run")}…</p>}
    </>
  );
}
