import { openRuns } from "../../operations/team.ts";
import { decimal, dollars, percent } from "../../system/figures.ts";
import { oneLine } from "../../system/text.ts";
import { readRecords } from "../read-records.ts";
import type { Terminal } from "../terminal.ts";
import { EXIT, type World } from "../world.ts";
import { isLearntIn, readFacts, replacedFacts } from "./facts.ts";
import { type Group, tally } from "./tally.ts";

/** Words stand left and figures right. */
function table(terminal: Terminal, head: string[], rows: (string | number)[][]): void {
  const cells = [head, ...rows].map((row) => row.map((cell) => oneLine(String(cell), 70)));
  const widths = head.map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)));
  const pad = (cell: string, at: number): string =>
    at === 0 || head[at] === "Latest" ? cell.padEnd(widths[at] ?? 0) : cell.padStart(widths[at] ?? 0);
  const [first = "", ...rest] = cells.map((row) => row.map(pad).join("  ").trimEnd());
  terminal.out(["bold", first]);
  for (const line of rest) terminal.out(line);
}

const COLUMNS = ["Runs", "Turns", "Cost", "Cost/run", "Finished", "Rounds", "First pass"];
const rowOf = (group: Group): (string | number)[] => [
  ...[group.name, group.runs, group.turns, dollars(group.usd), dollars(group.usd_per_run)],
  ...[group.finished, decimal(group.mean_rounds), percent(group.first_pass_rate)],
];

export async function stats(world: World, { json, team }: { json?: boolean; team?: boolean }): Promise<number> {
  const { terminal } = world;
  const repo = await openRuns(world, { team });
  const { found, damaged } = readRecords(terminal, repo, (record) => readFacts(record).facts);
  const facts = [...replacedFacts(repo), ...found];
  const result = tally(facts, damaged, isLearntIn(repo));
  if (json) terminal.json(result);
  else if (facts.length === 0) terminal.out("There are no runs to count yet. Start one with: gantry run <ticket>");
  else {
    const { total, by_agent, by_model, by_profile, by_feature, catches } = result;
    table(terminal, ["Total", ...COLUMNS], [rowOf({ name: "all runs", ...total })]);
    const tables = { Agent: by_agent, Model: by_model, Profile: by_profile, Feature: by_feature };
    for (const [title, groups] of Object.entries(tables).filter(([, groups]) => groups.length > 0)) {
      terminal.out("");
      table(terminal, [title, ...COLUMNS], groups.map(rowOf));
    }
    terminal.out("");
    const rows = catches.map(({ name, count, runs, latest }) => [name, count, runs, latest[0]?.what ?? ""]);
    if (rows.length > 0) table(terminal, ["Caught by", "Times", "Runs", "Latest"], rows);
    else terminal.out("No check or reviewer has sent work back yet.");
    if (result.learnt.length > 0) {
      terminal.out("");
      const head = ["Learnt check", "Runs", "Caught", "Seconds", "First pass without", "First pass with"];
      table(
        terminal,
        head,
        result.learnt.map((each) => [
          ...[each.name, each.runs, each.caught, decimal(each.seconds)],
          ...[each.first_pass_rate_without, each.first_pass_rate_with].map(percent),
        ]),
      );
    }
  }
  return EXIT.done;
}
