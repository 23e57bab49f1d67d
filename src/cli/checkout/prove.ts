// `gantry prove`: with no run, for the work in the checkout.
import { resolveCommit } from "../../git/repo.ts";
import type { Result } from "../../judge/check.ts";
import { isInert } from "../../judge/inert.ts";
import { UserError } from "../../system/errors.ts";
import type { CheckOptions } from "../check/options.ts";
import { detected, openSubject } from "../check/subject.ts";
import { EXIT, type World } from "../world.ts";
import { readWork, tryWork, type Work } from "./judge.ts";
import { asJson, type Outcome, showEnd, showResult, testsOf } from "./show.ts";

interface Options extends Pick<CheckOptions, "base" | "body" | "strict" | "json" | "yes"> {
  together?: boolean;
  fresh?: boolean;
  markdown?: boolean;
}

/** Undefined if the checkout has nothing that its base lacks. `onFound` is called before the slower part. */
export async function openWork(
  world: World,
  options: CheckOptions,
  onFound?: (judged: string) => void,
): Promise<(Work & { judged: string }) | undefined> {
  const { subject, repo, isConfigured, judged } = await openSubject(world, options, "branch");
  const { diff } = subject;
  if (repo && !diff && !(await resolveCommit(repo.git, "HEAD")))
    throw new UserError("this repository has no commit to compare the work with", {
      fix: "commit what was there before the work",
    });
  if (!repo || !diff || judged === undefined) return undefined;
  onFound?.(judged);
  const config = isConfigured ? subject.config : await detected(world, repo, subject.config);
  return { repo, judged, subject: { ...subject, diff, config } };
}

/** Whether the work may change what the product does, and no test is proven. */
export async function isUnproven({ subject: { diff, paths } }: Work, results: Result[]): Promise<boolean> {
  return !testsOf({ results }).some(({ result }) => result === "proven") && !(await isInert(diff, paths));
}

async function proveCheckout(world: World, options: Options): Promise<number> {
  const { terminal } = world;
  const isText = !options.json && !options.markdown;
  const { base, body } = options;
  const work = await openWork(world, { base, body }, (judged) => {
    if (isText) terminal.out(["dim", `Proving ${judged}.`]);
  });
  const onResult = isText ? (result: Result): void => showResult(terminal, result) : undefined;
  const read = work ? await readWork(work) : [];
  for (const result of read) onResult?.(result);
  const tried = work && (await tryWork(world, work, { fresh: options.fresh, onResult }));
  const results = [...read, ...(tried?.results ?? [])];

  const unproven = !!work && (await isUnproven(work, results));
  const ok = results.every(({ result }) => result !== "failed") && !(options.strict && unproven);
  const outcome: Outcome = {
    ...tried,
    ok,
    results,
    isUnproven: unproven,
    judged: work?.judged,
    diff: work?.subject.diff,
  };
  if (options.json) terminal.json(asJson(outcome));
  else if (options.markdown) terminal.out((await import("./markdown.ts")).asMarkdown(outcome));
  else showEnd(terminal, outcome);
  return ok ? EXIT.done : EXIT.failed;
}

export async function prove(world: World, runs: string[], options: Options): Promise<number> {
  if (runs.length === 0 && !options.together) return proveCheckout(world, options);
  const misplaced = (["base", "body", "strict", "fresh", "markdown"] as const).find((name) => options[name]);
  if (misplaced)
    throw new UserError(`--${misplaced} is for the work in a checkout, and not for runs`, {
      fix: "leave one of them out",
    });
  const [run] = runs;
  return run === undefined || runs.length > 1 || options.together
    ? (await import("../prove-together.ts")).proveTogether(world, runs, options)
    : (await import("../prove.ts")).proveRun(world, run, options);
}
