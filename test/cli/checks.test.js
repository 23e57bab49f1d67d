// The catalog inside a run, and a run's own PR in front of `gantry check`. The agents are scripted.
import path from "node:path";
import { expect, test } from "vitest";
import { CALC, PROOFS, TESTS, TICKET } from "../kit/calc.js";
import { ends, project } from "../kit/project.js";
import { done, objects } from "../kit/script.js";
import { lines, madeUpToken } from "../unit/catalog/branch.js";

/** As a workflow would run it: on a detached head, with the PR in an event file. */
async function inCi(p, body, ...flags) {
  const pull_request = { base: { ref: "main" }, head: { ref: p.branch }, body, labels: [{ name: "Money" }] };
  p.write({ "../event.json": JSON.stringify({ pull_request }) });
  p.git("switch", "-q", "--detach", p.branch);
  const env = { CI: "true", GITHUB_EVENT_PATH: path.join(p.top, "event.json") };
  const { stdout, code } = await p.spawn(["check", "--json", ...flags], { env }).ended;
  const { checks } = JSON.parse(stdout);
  return { code, stdout, passed: checks.filter(({ result }) => result === "passed").map(({ id }) => id) };
}

test("a run with a waiver, specialists, an allowed path and a merge makes a PR that passes in CI", async () => {
  const specialists = {
    shell: { paths: ["*.sh"], blocks: true, prompt: "Look at the quoting." },
    money: { labels: ["money"] },
    sql: { paths: ["db/**"], blocks: true },
  };
  const proofs = [{ ...PROOFS[0], command: "sh test/divide.sh |\n  grep 'good\\|bad'" }, ...PROOFS.slice(1)];
  const rambling = `In order to divide, ${"very ".repeat(40)}little was needed.`;
  const p = project({
    files: { "tickets/divide.md": `---\nlabels: [Money]\n---\n${TICKET}` },
    config: { specialists, limits: { size: 10 }, rules: { block: ["K17", "K21"] } },
    script: {
      "write-tests": [{ write: { ...TESTS, "test/data.txt": lines(50) }, answer: done({ proofs }) }],
      implement: [
        {
          write: { "calc.sh": CALC.right, "rates.txt": lines(12), ".github/workflows/ci.yml": "" },
          answer: done({ summary: rambling }),
        },
      ],
      "review:money": [{ answer: objects({ summary: "It truncates." }) }],
    },
  });
  const waiting = ends(await p.run("--allow-path", ".github/workflows/ci.yml"), "awaiting_human");
  expect([waiting.reason, p.steps()]).toEqual([
    expect.stringMatching(/^The change has 13 lines/),
    ["write-tests", "implement"],
  ]);
  p.commit("On the base", { "test/other.sh": "true\n" });
  await p.ok("approve", "divide");
  expect(ends(await p.wait(), "ready").round).toBe(0);
  const reviews = p.calls("review");
  expect(reviews.map(({ focus }) => focus).sort()).toEqual(["money", "quality", "security", "shell", "tests"]);
  expect(reviews.find(({ focus }) => focus === "shell").prompt).toContain("Look at the quoting.");

  const text = await p.ok("pr", "divide");
  const judged = await inCi(p, `A note.\n\n<!-- begin -->\n${text}<!-- end -->\n\nThanks.`.replaceAll("\n", "\r\n"));
  expect(judged, judged.stdout).toMatchObject({
    code: 0,
    passed: ["K3", "K6", "K7", "K13", "K14", "K16", "K17", "K20", "proof", "weakened", "strength"],
  });

  const edited = text
    .replace("| holds |", "| proven |")
    .replace("sh test/zero.sh", "false")
    .replace(/^###? (Size|Paths|Specialist).*/gm, "## Notes");
  const refused = await inCi(p, `${edited}\nPrior to this.`, "--only", "K6,K7,K17,K20,proof");
  expect(refused).toMatchObject({ code: 1, passed: [] });
  expect(refused.stdout).toMatch(/The proof of AC-2.* fails[^]*AC-3.* is called proven, but/);
});

test("in quick, a refused waiver and a blocking specialist send work back, and the developer's new tests pass K6", async () => {
  const turn = (rates) => ({
    write: { ...TESTS, "calc.sh": CALC.right, "rates.txt": rates },
    answer: done({ proofs: PROOFS }),
  });
  const p = project({
    config: {
      checks: { lint: "test ! -e test/zero.sh" },
      rules: { warnUntil: { K1: "2999-01-01" } },
      limits: { size: 10 },
      specialists: { shell: { paths: ["*.sh"], blocks: true } },
    },
    script: {
      implement: [turn(lines(12)), turn(lines(2)), turn(lines(3))],
      "review:shell": [{ answer: objects({ summary: "Quote it." }) }, {}],
    },
  });
  ends(await p.run("--profile", "quick"), "awaiting_human");
  await p.ok("reject", "divide", "Drop the rates.");
  expect(ends(await p.wait(), "ready")).toMatchObject({ round: 2, checks: [{ name: "lint", result: "warned" }] });
  const told = p.calls("implement").map(({ findings }) => findings[0]?.summary);
  expect(told).toEqual([undefined, expect.stringContaining("Drop the rates."), "Quote it."]);
  const text = await p.ok("pr", "divide");
  expect((await inCi(p, text, "--only", "K6,K7,K20")).code).toBe(0);
  expect((await inCi(p, text.replace("`quick`", "`single-ticket`"), "--only", "K6")).code).toBe(1);
});

test("K21 speaks before the first turn, and a secret is never committed", async () => {
  const p = project({
    config: { rules: { ticketFields: ["Goal"], block: ["K21"] } },
    script: { implement: [{ write: { "calc.sh": `${CALC.right}# ${madeUpToken}\n` } }] },
  });
  expect([(await p.run()).error.cause, p.steps()]).toEqual([expect.stringContaining("no field Goal"), []]);
  p.configure({ rules: { ticketFields: ["Goal"] }, limits: { rounds: 0 } });
  const run = ends(await p.run(), "blocked");
  expect(run.stderr).toContain("note: tickets/divide.md: The ticket has no field Goal");
  expect([run.reason, p.steps()]).toEqual([
    expect.stringMatching(/rejected whole, because of calc\.sh/),
    ["write-tests", "implement"],
  ]);
  expect(JSON.stringify(run)).not.toContain(madeUpToken);
});
