// Whether a proposed check tells the commits that had a mistake from those that did not.
import { resolveCommit } from "../../git/repo.ts";
import { ignoring } from "../../system/errors.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import type { Trees } from "../../workspace/trees.ts";
import type { Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";

/** The base, and so many commits before it. */
export const RECENT_COMMITS = 10;

export interface Mistake {
  run: string;
  /** The commits that were sent back. Not each need have had this mistake. */
  heads: string[];
  corrected: string;
}

export interface Trial {
  commit: string;
  /** Which commit that is, in words. */
  what: string;
  result: "fails" | "passes" | "could not be set up";
}

/** It is admitted unless there is a `refusal`. */
export interface LessonVerdict {
  refusal?: string;
  trials: Trial[];
}

class Refusal extends Error {}

export async function tryLesson(trees: Trees, line: string, mistakes: readonly Mistake[]): Promise<LessonVerdict> {
  const { repo, settings } = trees.workspace;
  const trials: Trial[] = [];
  const named = (commit: string, what: string): string => `${what} (${commit.slice(0, 10)})`;

  /** Undefined if the commit cannot be set up. An agent wrote the command, so it is sealed. */
  async function run(commit: string, what: string, attempt = 1): Promise<Observation | undefined> {
    if (!(await resolveCommit(repo.git, commit)))
      throw new Refusal(`${named(commit, what)} is no longer in this clone`);
    const variant = { place: "head", label: what, commit, sealed: true } as const;
    const seen = await observe(trees, { variant, call: { line }, attempt }).catch(ignoring(SetupFailed));
    const broke = seen && (seen.kind === "timeout" || seen.kind === "missing-command" || seen.refused !== undefined);
    if (broke) throw new Refusal(`it cannot run on ${named(commit, what)}: ${seen.refused?.reason ?? seen.why}`);
    return seen;
  }

  async function mustPass(commit: string, what: string, isDue = true): Promise<void> {
    const seen = await run(commit, what);
    trials.push({ commit, what, result: !seen ? "could not be set up" : seen.failed ? "fails" : "passes" });
    if (seen?.failed) throw new Refusal(`it fails on ${named(commit, what)}: ${seen.lastLine || seen.ending}`);
    if (!seen && isDue) throw new Refusal(`${named(commit, what)} cannot be set up`);
  }

  async function mustFail({ run: name, heads }: Mistake): Promise<void> {
    const what = `the mistake in ${name}`;
    for (const commit of heads) {
      if (!(await run(commit, what))?.failed) continue;
      if (!(await run(commit, what, 2))?.failed) throw new Refusal(`it is flaky on ${named(commit, what)}`);
      trials.push({ commit, what, result: "fails" });
      return;
    }
    throw new Refusal(`it fails on no commit that was sent back in ${name}`);
  }

  try {
    await mustPass(settings.base, "the base");
    for (const mistake of mistakes) {
      await mustFail(mistake);
      await mustPass(mistake.corrected, `its correction in ${mistake.run}`);
    }
    const history = await repo.git(["rev-list", "--first-parent", "--skip=1", `-${RECENT_COMMITS}`, settings.base]);
    for (const commit of history.split("\n").filter(Boolean)) await mustPass(commit, "an earlier base", false);
    return { trials };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message, trials };
    throw error;
  }
}
