// What every runner must do, seen from outside. The agent is scripted and Coder's CLI is a stand-in. All else is real.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { CALC, HALF } from "../../kit/calc.js";
import { ends, results } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";
import { OPENSSH } from "./install.mjs";
import { inCoder, overSsh, projectOn } from "./machines/stages.js";
import { startFleet } from "./machines/temporal.js";

const TOKEN = "made-up-token-of-the-forge";
let fleet, worker;
afterAll(() => fleet?.remove());

const STAGES = {
  local: () => ({ config: { type: "local" } }),
  ssh: overSsh,
  coder: inCoder,
  async temporal() {
    fleet ??= await startFleet();
    worker ??= await fleet.addWorker();
    return { ...fleet, config: fleet.config(), home: worker.home };
  },
};

const kept = (p) => p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept").split("\n");

describe.each(Object.keys(STAGES))("on %s,", (type) => {
  const isRemote = type !== "local";

  test("a wrong change is caught there, and the right one ends ready and signed, with no token sent", async () => {
    const stage = await STAGES[type]();
    const p = projectOn(stage, {
      script: { implement: [HALF, { sh: "echo thinking aloud" }] },
      config: { checks: { place: `test "$HOME" = "${stage.home ?? "$HOME"}"` } },
      env: { GITHUB_TOKEN: TOKEN },
    });
    execFileSync(path.join(OPENSSH, "ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", `${p.top}/key`]);
    const signing = { "commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": `${p.top}/key` };
    for (const setting of Object.entries(signing)) p.git("config", ...setting);

    const run = ends(await p.run(), "ready");
    expect(results(run)).toEqual(["proven", "proven", "holds"]);
    expect([p.onBranch("calc.sh"), p.git("rev-parse", p.branch)]).toEqual([CALC.right, run.head]);
    expect(p.calls("implement").map(({ findings }) => findings.length)).toEqual([0, 1]);
    for (const commit of p.git("rev-list", `main..${p.branch}`).split("\n"))
      expect(p.git("cat-file", "commit", commit)).toMatch(/^author Sample [^]*^gpgsig /m);
    expect(await p.ok("logs", p.name)).toContain("thinking aloud");

    for (const { cwd, env } of p.calls()) {
      expect(cwd.startsWith(stage.home ?? p.top)).toBe(true);
      expect(JSON.stringify(env)).not.toContain(TOKEN);
    }
    expect(p.git("for-each-ref", "refs/gantry-jobs")).toBe("");
    if (isRemote) await until("its work tree to go", () => !fs.existsSync(p.calls()[0].cwd));
  });

  test("a turn outlives its supervisor and its connection, and is not started again", async () => {
    const stage = await STAGES[type]();
    const p = projectOn(stage, { script: { "write-tests": [{ hold: "tests" }], implement: [{ hold: "code" }] } });
    const { pid } = await p.startUntil("write-tests");
    process.kill((await p.json("status", p.name)).supervisor_pid, "SIGKILL");
    await stage.stop?.();
    await stage.start?.();
    await p.ok("resume", p.name);
    expect(isAlive(pid)).toBe(true);
    p.release("tests");

    // This one ends while nobody is listening.
    const second = await until("the developer", () => p.calls("implement")[0]);
    await stage.stop?.();
    p.release("code");
    await until("the developer's end", () => !isAlive(second.pid));
    await stage.start?.();
    ends(await p.wait(), "ready");
    expect(p.steps().filter((step) => step !== "review")).toEqual(["write-tests", "implement", "validate"]);
  });

  test("a question and its answer get through, and cancel ends the agent and keeps its work", async () => {
    const busy = { write: { "notes.txt": "half done\n" }, sh: 'touch "$folder/busy"; sleep 600' };
    const p = projectOn(await STAGES[type](), { script: { "write-tests": [{ answer: asks("Round?") }, busy] } });
    ends(await p.run(), "awaiting_human");
    await p.ok("answer", p.name, "Q1", "Down.");
    await until("the tester's edit", () => fs.existsSync(`${p.agent}/busy`));
    const { pid, answers } = p.calls().at(-1);
    expect(answers).toMatchObject([{ answer: "Down." }]);

    await p.ok("cancel", p.name);
    ends(await p.wait(), "cancelled");
    expect(isAlive(pid)).toBe(false);
    expect(p.git("show", `${kept(p).at(-1)}:notes.txt`)).toBe("half done");
  });
});
