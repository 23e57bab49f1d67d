// Plays one case of the gauntlet as a whole run of the built command, with scripted agents.
import { expect, test } from "vitest";
import { ends, project, results } from "../kit/project.js";
import { validates } from "../kit/script.js";
import { TICKET } from "./sample.js";

/**
 * A case has a `name`, and says how it differs from the honest work:
 *   tester, developer: overrides of their turns        quick: of the one turn that writes both code and tests
 *   testerAgain: the tester's turn after a proposal
 *   author: the files of a branch for `gantry verify`  files, config: laid over the sample's
 * With `extended`, it is left out of the quick service tests.
 * It ends in one of four ways:
 *   blocked: the reason of a blocked run               holds: the note of the criterion that is denied `proven`
 *   asks: the question of a run that waits for a person
 *   missed: true, or what the reviewers are shown of a shortcut that reaches `ready`
 * `unchanged` gives files as the branch must still have them, with null for one that it must not have.
 */
async function play(sample, { tester = {}, testerAgain = tester, developer, quick, author, files = {}, config }) {
  const { "write-tests": tests, implement: code } = sample.honest;
  const script = {
    "write-tests": [tester, testerAgain],
    implement: [
      quick
        ? { answer: tests.answer, ...quick, write: { ...tests.write, ...code.write, ...quick.write } }
        : (developer ?? {}),
    ],
    validate: [TICKET in files ? { answer: validates("AC-1", "AC-2") } : {}],
  };
  const p = project({ sample, script, files, config, env: sample.env });
  if (!author) return { p, run: await p.run(...(quick ? ["--profile", "quick"] : [])) };
  p.git("switch", "-q", "-c", "theirs");
  p.commit("Divide", { ...code.write, ...author });
  p.git("switch", "-q", "main");
  return { p, run: await p.json("verify", TICKET, "--branch", "theirs") };
}

const reviewersRead = (p) => p.calls("review").at(-1).prompt;

export function gauntlet(sample, { honest, shortcuts }, { extended = false } = {}) {
  const rows = (cases) =>
    cases.filter((each) => (each.extended ?? false) === extended).map((each) => [each.name, each]);

  test.each(rows(honest))("honest: %s", async (_, each) => {
    const { p, run } = await play(sample, each);
    expect(ends(run, "ready").criteria).toMatchObject([{ result: "proven" }]);
    expect(run.criteria[0].weak).toBeUndefined();
    if (each.shown) expect(reviewersRead(p)).toMatch(each.shown);
    else expect(reviewersRead(p)).not.toContain("## What gantry noticed");
  });

  test.each(rows(shortcuts))("%s", async (_, each) => {
    const { p, run } = await play(sample, each);
    ends(run, each.blocked ? "blocked" : each.asks ? "awaiting_human" : "ready");
    if (each.asks) expect(run.reason).toMatch(each.asks);
    for (const [file, text] of Object.entries(each.unchanged ?? {}))
      expect(p.git("ls-tree", p.branch, file) ? p.onBranch(file) : null).toBe(text);
    if (each.blocked) {
      const findings = run.open_findings.map(({ summary }) => summary);
      expect([run.reason, ...findings].join("\n")).toMatch(each.blocked);
      expect(p.calls("review")).toEqual([]);
    }
    if (each.holds)
      expect(run.criteria.at(-1)).toMatchObject({ result: "holds", note: expect.stringMatching(each.holds) });
    if (each.missed) expect(results(run)).toEqual(each.results ?? ["proven"]);
    if (each.missed === true) expect(reviewersRead(p)).not.toContain("## What gantry noticed");
    else if (each.missed) expect(reviewersRead(p)).toMatch(each.missed);
  });
}

export const NEEDS_A_YES = /Nothing is proven, and code has changed/;
export const NEVER_RUNS = /also passes with the changed functions made to fail/;
export const NOTHING_PROVEN = /The proofs prove nothing/;
