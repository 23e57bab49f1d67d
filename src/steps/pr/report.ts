import { readinessGaps } from "../../engine/readiness.ts";
import { isSpike } from "../../engine/report.ts";
import { accountsOf, type State } from "../../engine/state.ts";
import { code, plain } from "../markdown.ts";
import { fillTemplate } from "../template.ts";

export function reportText(assets: string, state: State, doubt: string | undefined, decisions: string[]): string {
  return fillTemplate(assets, "report.md", {
    title: plain(state.ticket.title, 200),
    gaps: plain((doubt === undefined ? readinessGaps(state) : [doubt]).join("; ")),
    profile: state.pipeline.name,
    head: code(state.head.slice(0, 10)),
    spike: isSpike(state.pipeline) && code(state.branch),
    parts: accountsOf(state).map(({ seat, account }) => ({
      seat,
      lines: account.summary.split("\n").map((line) => plain(line, 20_000)),
    })),
    decisions,
  });
}
