import type { Unreadable } from "../operations/status.ts";
import type { StatusName } from "../run/standing.ts";
import type { Status } from "../run/status.ts";
import { spent } from "../system/figures.ts";
import { clip, oneLine, plural } from "../system/text.ts";
import { shortDuration } from "../system/time.ts";
import type { Span, Terminal, Tone } from "./terminal.ts";
import { EXIT } from "./world.ts";

const TONES: Partial<Record<string, Tone>> = {
  ready: "green",
  merged: "green",
  proven: "green",
  placed: "green",
  passed: "green",
  failed: "red",
  damaged: "red",
  cancelled: "dim",
  pending: "dim",
  skipped: "dim",
  blocked: "yellow",
  awaiting_human: "yellow",
  interrupted: "yellow",
  paused: "yellow",
  flaky: "yellow",
};

function toned(word: string, width = 0): Span {
  const tone = TONES[word];
  return tone ? [tone, word.padEnd(width)] : word.padEnd(width);
}

/** An error goes before a need for a person, and that before success. */
export function exitCodeOf(statuses: readonly StatusName[]): number {
  if (statuses.some((status) => status === "failed" || status === "cancelled")) return EXIT.failed;
  return statuses.every((status) => status === "ready" || status === "merged") ? EXIT.done : EXIT.needsPerson;
}

const costOf = ({ cost }: Status): string => (cost.usd === null ? "" : spent(cost.usd, cost.unpriced_turns));

export function showCriteria(terminal: Terminal, criteria: Status["criteria"]): void {
  const width = Math.max(0, ...criteria.map(({ id }) => id.length));
  for (const { id, result, text, command, note } of criteria) {
    terminal.out(`  ${id.padEnd(width)}  `, toned(result, 8), `  ${oneLine(text, 200)}`);
    for (const line of [command, note])
      if (line) terminal.out(["dim", `${" ".repeat(width + 14)}${oneLine(line, 200)}`]);
  }
}

/** Two long outputs may differ only near their ends. */
function whereTheyPart(before: string, after: string): string {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared += 1;
  const part = (text: string): string => clip(shared > 40 ? `…${text.slice(shared - 20)}` : text, 80);
  return `${part(before)} → ${part(after)}`;
}

function showStatus(terminal: Terminal, status: Status): void {
  const facts = [
    status.step && `at ${status.step}`,
    `round ${status.round} of ${status.max_rounds}`,
    plural(status.cost.turns, "turn"),
    costOf(status),
    status.cost.premium_requests > 0 && plural(status.cost.premium_requests, "premium request"),
    status.sandbox === "off" ? "no sandbox" : status.sandbox === "partly" && "partly without a sandbox",
  ];
  terminal.out(["bold", status.run], ": ", toned(status.status), ["dim", ` (${facts.filter(Boolean).join(", ")})`]);
  terminal.out(
    `  ${oneLine(status.title, 200)}, on ${status.branch}${status.pr_url === null ? "" : `: ${status.pr_url}`}\n`,
  );
  if (status.answers) {
    terminal.out("  ", ["bold", "Does it do what the ticket asks? "], status.answers.ticket);
    terminal.out("  ", ["bold", "What else does it change? "], `${status.answers.side_effects}\n`);
  }
  showCriteria(terminal, status.criteria);
  for (const { id, outcome, title, run, pr } of status.increments)
    terminal.out(`  ${id.padStart(2)}  `, toned(outcome, 11), oneLine(title, 80), ["dim", `  ${pr ?? run ?? ""}`]);
  if (status.checks.length > 0) {
    terminal.out(
      "\n  checks: ",
      ...status.checks.flatMap(({ name, result }, index) => [`${index > 0 ? ", " : ""}${name} `, toned(result)]),
    );
  }
  if (status.open_findings.length > 0) terminal.out("\n  open findings:");
  for (const { id, kind, summary } of status.open_findings)
    terminal.out(`  ${id}  ${kind === null ? "" : `${kind}: `}${oneLine(summary, 300)}`);
  const unasked = status.differences.filter(({ ac }) => ac === null);
  if (unasked.length > 0) terminal.out("\n  what else changed:");
  for (const { about, before, after } of unasked)
    terminal.out(`  - ${oneLine(about, 200)}: `, ["dim", whereTheyPart(oneLine(before), oneLine(after))]);
  terminal.out("");
  for (const { command, since } of status.at_work)
    terminal.out(`now:  ${command} (${shortDuration(Date.now() - Date.parse(since))})`);
  if (status.reason !== null) terminal.out(`why:  ${status.reason.replaceAll("\n", "\n      ")}`);
  terminal.out("next: ", ["bold", status.next_step]);
}

/** A run whose record cannot be read still has its row. */
function showTable(terminal: Terminal, statuses: readonly (Status | Unreadable)[]): void {
  const cells = (each: Status | Unreadable): string[] => {
    if (each.status === "damaged") return [each.run, each.status, "", "", "", "", oneLine(each.reason)];
    const proven = `${each.criteria.filter(({ result }) => result === "proven").length}/${each.criteria.length}`;
    const next = each.status === "running" ? (each.reason ?? "") : each.next_step;
    return [
      each.run,
      each.status,
      each.step ?? "",
      `${each.round}/${each.max_rounds}`,
      proven,
      costOf(each),
      oneLine(next),
    ];
  };
  const rows = [["RUN", "STATUS", "STEP", "ROUND", "PROVEN", "COST", "NEXT"], ...statuses.map(cells)];
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)) + 2) ?? [];
  for (const row of rows) {
    const width = (column: number): number => (column === row.length - 1 ? 0 : (widths[column] ?? 0));
    terminal.out(
      ...row.map((text, column) => (column === 1 ? toned(text, width(column)) : text.padEnd(width(column)))),
    );
  }
}

/** One run in full, several as a table; or the same as JSON. */
export function report(
  terminal: Terminal,
  statuses: readonly (Status | Unreadable)[],
  options: { json?: boolean; list: boolean },
): void {
  const [only] = statuses;
  if (options.json) terminal.json(options.list ? statuses : only);
  else if (!only) terminal.out("There are no runs here yet. Start one with: gantry run <ticket>");
  else if (options.list || only.status === "damaged") showTable(terminal, statuses);
  else showStatus(terminal, only);
}
