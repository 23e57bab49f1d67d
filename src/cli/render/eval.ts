import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { loadPipeline } from "../../config/pipelines.ts";
import { MEMORY_FOLDERS } from "../../engine/teaching.ts";
import { openRepo } from "../../git/repo.ts";
import { compare, type Comparison, type Interval, type Trial } from "../../render/evidence.ts";
import { dayOf, type Inputs, readInputs } from "../../render/inputs.ts";
import { outputsOf } from "../../render/render.ts";
import { UserError } from "../../system/errors.ts";
import { dollars, percent } from "../../system/figures.ts";
import { listFolder } from "../../system/files.ts";
import { plural } from "../../system/text.ts";
import type { Terminal } from "../terminal.ts";
import { EXIT, type World } from "../world.ts";
import { type LeftOut, makeSide, runOnce } from "./eval-clone.ts";

const TICKETS = ".gantry/evals";
const SIDES = ["with", "without"] as const;

/** By id, such as `prompt.implement.extra`: the files that runs read as they are. */
function promptsAndNotes(root: string): Map<string, string> {
  const kinds = [["prompt", ".gantry/prompts"], ...MEMORY_FOLDERS.map((folder) => ["note", folder])];
  return new Map(
    kinds.flatMap(([kind = "", folder = ""]) =>
      listFolder(path.join(root, folder))
        .filter((name) => name.endsWith(".md"))
        .map((name) => [`${kind}.${path.basename(name, ".md")}`, `${folder}/${name}`] as const),
    ),
  );
}

/** What one side goes without. A prompt or a note may also be named by its path. */
function toLeaveOut({ cwd }: World, inputs: Inputs, id: string): LeftOut {
  const files = promptsAndNotes(inputs.root);
  const file =
    files.get(id) ?? [...files.values()].find((each) => path.join(inputs.root, each) === path.resolve(cwd, id));
  if (file !== undefined) return { file };
  const ids = [...new Set(outputsOf(inputs).map(({ component }) => component))];
  const readable = [...ids.filter((each) => !/^(?:ci|trigger|template)\./.test(each)), ...files.keys()];
  if (readable.includes(id)) return { component: id };
  throw new UserError(ids.includes(id) ? `no agent of a run meets ${id}` : `there is no component "${id}"`, {
    fix: `choose one of ${readable.join(", ")}`,
  });
}

function ticketsFor({ cwd }: World, root: string, given: readonly string[]): string[] {
  const usual = listFolder(path.join(root, TICKETS)).filter((name) => /\.md$/i.test(name));
  const files =
    given.length > 0
      ? given.map((each) => path.resolve(cwd, each))
      : usual.sort().map((name) => path.join(root, TICKETS, name));
  const missing = files.find((file) => !fs.existsSync(file));
  if (files.length > 0 && missing === undefined) return files;
  throw new UserError(missing === undefined ? "the eval has no tickets" : `there is no ticket ${missing}`, {
    fix: `name Markdown files whose work is not done yet, or put some in ${TICKETS}/`,
  });
}

function show(terminal: Terminal, id: string, result: Comparison): void {
  const range = ([low, high]: Interval): string => `(95%: ${percent(low)} to ${percent(high)})`;
  for (const side of SIDES) {
    const { passed, runs, rate, interval, usd, turns } = result[side];
    const price = usd === null ? "price unknown" : dollars(usd);
    terminal.out(
      `${side.padEnd(11)}${passed} of ${runs} passed, ${percent(rate)} ${range(interval)}; a run: ${turns.toFixed(1)} turns, ${price}`,
    );
  }
  terminal.out(`difference ${percent(result.difference.rate)} ${range(result.difference.interval)}`);
  terminal.out([
    "bold",
    result.verdict === "no evidence"
      ? `There is no evidence that ${id} changes the pass rate.`
      : `${id} ${result.verdict} on these tickets.`,
  ]);
}

export async function evaluate(
  world: World,
  id: string,
  given: string[],
  options: { repeat: number; profile?: string; yes?: boolean; json?: boolean },
): Promise<number> {
  const { terminal, assets } = world;
  const repo = await openRepo(world.cwd, world.env);
  const inputs = await readInputs({ root: repo.root, assets }, dayOf(world.env));
  const leftOut = toLeaveOut(world, inputs, id);
  const tickets = ticketsFor(world, repo.root, given);
  const { name: profile, delivers } = await loadPipeline(
    inputs,
    options.profile ?? inputs.config.profile,
    inputs.config,
  );
  if (delivers)
    throw new UserError(`the profile ${profile} has no proofs to judge by`, { fix: "name another with --profile" });
  if (/^(?:role|hook)\./.test(id))
    terminal.advise("only a `command` agent can load roles and hooks in a run; the others run without them");
  const size = plural(tickets.length * options.repeat * 2, "run");
  if (terminal.canAsk && !options.yes && !(await terminal.confirm(`Pay for ${size} of ${profile}?`)))
    return EXIT.failed;

  const interrupt = new AbortController();
  world.onInterrupt(() => interrupt.abort(new UserError("the eval was interrupted", { fix: "run it again" })));
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-eval-")));
  const trials: (Trial & { ticket: string; side: (typeof SIDES)[number]; status: string })[] = [];
  // The folders' names must not tell an agent which side it is on.
  const folderOf = (side: string): string => path.join(top, side === "with" ? "a" : "b");
  try {
    for (const side of SIDES) await makeSide(world, repo, inputs, folderOf(side), side === "with" ? {} : leftOut);
    for (let round = 0; round < options.repeat; round++) {
      for (const ticket of tickets) {
        // The sides take turns to go first, so that a change in the model's service falls on both.
        for (const side of round % 2 === 0 ? SIDES : SIDES.toReversed()) {
          interrupt.signal.throwIfAborted();
          const trial = await runOnce(world, folderOf(side), `eval-${trials.length + 1}`, [
            "--profile",
            profile,
            ticket,
          ]);
          trials.push({ ticket: path.relative(repo.root, ticket), side, ...trial });
          terminal.note(
            ["dim", `${trials.length} of ${size}`],
            ` ${path.basename(ticket)} ${side}: ${trial.passed ? "passed" : `not passed (${trial.status})`}`,
          );
        }
      }
    }
  } finally {
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  }
  const on = (side: string): Trial[] => trials.filter((each) => each.side === side);
  const result = compare(on("with"), on("without"));
  if (options.json) terminal.json({ component: id, profile, ...result, trials });
  else show(terminal, id, result);
  return EXIT.done;
}
