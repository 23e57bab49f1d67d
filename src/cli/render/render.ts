import { openRepo } from "../../git/repo.ts";
import { dayOf, readInputs } from "../../render/inputs.ts";
import { withLf } from "../../render/output.ts";
import type { FilePlan } from "../../render/plan.ts";
import { carryOut, isHeld, planManifest, planRender } from "../../render/render.ts";
import { errorText, UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import type { Terminal, Tone } from "../terminal.ts";
import { EXIT, type World } from "../world.ts";

interface Options {
  dryRun?: boolean;
  check?: boolean;
  force?: boolean;
  yes?: boolean;
  json?: boolean;
}

type Result = "wrote" | "removed" | "skipped" | "drift";
const TONES: Record<Result, Tone> = { wrote: "green", removed: "green", skipped: "dim", drift: "red" };
const WOULD: Partial<Record<Result, string>> = { wrote: "would write", removed: "would remove" };

function resultOf(plan: FilePlan, force: boolean): Result {
  if (isHeld(plan, force)) return "drift";
  return plan.after === plan.before ? "skipped" : plan.after === undefined ? "removed" : "wrote";
}

async function diffOf({ path, before, after }: FilePlan): Promise<string> {
  const { createTwoFilesPatch } = await import("diff");
  const from = before === undefined ? "/dev/null" : `a/${path}`;
  const to = after === undefined ? "/dev/null" : `b/${path}`;
  return createTwoFilesPatch(from, to, withLf(before ?? ""), withLf(after ?? "")).replace(/^=+\n/, "");
}

async function confirmLoss(terminal: Terminal, lost: readonly FilePlan[]): Promise<void> {
  const files = lost.map(({ path }) => path).join(", ");
  if (terminal.canAsk) {
    for (const plan of lost) terminal.note(await diffOf(plan));
    if (await terminal.confirm(`Lose the edits in ${files}?`)) return;
  }
  throw new UserError(`nothing was written, since --force would lose the edits in ${files}`, {
    fix: "see them with --dry-run, then confirm in a terminal or add --yes",
  });
}

export async function render(world: World, options: Options): Promise<number> {
  const { terminal, assets, env } = world;
  const { force = false, check = false } = options;
  if (check && force) throw new UserError("render takes --check or --force, not both", { fix: "leave one out" });
  const writes = !check && !options.dryRun;
  const notes: string[] = [];
  const { root } = await openRepo(world.cwd, env);
  const inputs = await readInputs({ root, assets }, dayOf(env), (text) => notes.push(text));
  const plans = planRender(inputs);
  const lost = plans.filter(({ drift, damaged }) => drift !== undefined && !damaged);
  if (writes && force && !options.yes && lost.length > 0) await confirmLoss(terminal, lost);

  const files: { path: string; result: Result; why?: string; diff?: string }[] = [];
  // The manifest goes last, so that a second run completes one that was cut short.
  for (const plan of [...plans, planManifest(inputs, plans, force)]) {
    if (plan.before === undefined && plan.after === undefined) continue;
    const result = resultOf(plan, force);
    try {
      if (writes && result in WOULD) carryOut(inputs.root, plan);
    } catch (cause) {
      const done = files.filter((each) => each.result in WOULD).map(({ path }) => path);
      throw new UserError(`${plan.path} cannot be written`, {
        why: `${errorText(cause)}\nwritten before it: ${done.join(", ") || "nothing"}`,
        fix: "remove the cause, and run gantry render again to write the rest",
        cause,
      });
    }
    const why = result === "drift" ? plan.drift : undefined;
    const diff = options.dryRun && plan.after !== plan.before ? await diffOf(plan) : undefined;
    files.push({ path: plan.path, result, why, diff });
    const word = (writes ? undefined : WOULD[result]) ?? result;
    terminal.note([TONES[result], word.padEnd(7)], ` ${plan.path}${why === undefined ? "" : `: ${why}`}`);
    if (diff !== undefined && !options.json) terminal.out(diff);
  }

  const count = (result: Result): number => files.filter((each) => each.result === result).length;
  const changed = count("wrote") + count("removed");
  const drift = count("drift");
  for (const note of notes) terminal.advise(note);
  if (drift > 0) {
    terminal.note(
      "To keep an edit, move it to .gantry/local/, or list its component under render.skip. To drop it: gantry render --force",
    );
  }
  if (plans.some(({ damaged }) => damaged))
    terminal.note("Lost or doubled markers and hooks have to be mended by hand.");
  if (check && changed > 0) terminal.note("The rendered files are out of date. Run gantry render, and commit them.");
  const ok = drift === 0 && !(check && changed > 0);
  if (options.json) terminal.json({ ok, written: writes, files, notes });
  else {
    const [wrote, removed] = writes ? ["written", "removed"] : ["to write", "to remove"];
    const line = `${plural(count("wrote"), "file")} ${wrote}, ${count("removed")} ${removed}, ${count("skipped")} unchanged, ${drift} with drift.`;
    terminal[options.dryRun ? "note" : "out"](line);
  }
  return ok ? EXIT.done : EXIT.drift;
}
