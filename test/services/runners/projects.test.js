// Kinds of repository and of run, on a real sshd and on a real Temporal server. The agent is scripted.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { featureSample, PATHS, planOf, specOf } from "../../kit/feature.js";
import { ends } from "../../kit/project.js";
import { overSsh, projectOn } from "./machines/stages.js";
import { startFleet } from "./machines/temporal.js";

const SHA256 = { GIT_DEFAULT_HASH: "sha256" };

test("a SHA-256 repository runs over ssh", async () => {
  const p = projectOn(await overSsh(), { env: SHA256 });
  expect(ends(await p.run(), "ready").head).toHaveLength(64);
});

test("a SHA-256 repository runs on a fleet, once its exchange is one too", async () => {
  const fleet = await startFleet();
  onTestFinished(fleet.remove);
  await fleet.addWorker();
  const config = fleet.config();
  const p = projectOn({ config, env: fleet.env }, { env: SHA256 });
  expect(ends(await p.run(), "blocked").reason).toContain("another hash algorithm");

  fs.rmSync(config.exchange, { recursive: true });
  execFileSync("git", ["init", "-q", "--bare", "--object-format=sha256", config.exchange]);
  await p.ok("resume", p.name);
  expect(ends(await p.wait(), "ready").head).toHaveLength(64);
});

test.each(["branch", "stack"])("a feature that is delivered as a %s runs none of its code here", async (delivery) => {
  const machine = await overSsh();
  const log = path.join(machine.home, "ran");
  const p = projectOn(machine, {
    sample: featureSample(["none"]),
    files: { [PATHS.spec]: specOf(1), [PATHS.plan]: planOf(["none"]) },
    script: { implement: [{ sh: `mkdir -p ops; echo 'echo "\${MACHINE:-here}" >>${log}; echo 1' >ops/1.sh` }] },
    config: { checks: { unit: `echo "\${MACHINE:-here}" >>${log}` }, worktree: { env: ["MACHINE"] } },
  });
  ends(await p.json("execute", PATHS.plan, "--deliver", delivery), "ready");
  expect(await p.ok("record", "ops")).toContain("all proofs pass together");
  expect(await p.ok("pr", "ops")).toContain("Every criterion of every increment is proven.");
  expect(new Set(p.read(log).trim().split("\n"))).toEqual(new Set(["far"]));
  expect(p.git("for-each-ref", "refs/gantry-jobs")).toBe("");
});

test("submodules, LFS files and a shallow clone are refused before any turn", async () => {
  const machine = await overSsh();
  for (const [files, what] of [
    [{ ".gitmodules": '[submodule "lib"]\n\tpath = lib\n' }, "has submodules"],
    [{ "art/.gitattributes": "*.psd filter=lfs\n" }, "has Git LFS files"],
  ]) {
    const p = projectOn(machine, { files });
    expect([(await p.run()).error.message, p.calls()]).toEqual([expect.stringContaining(what), []]);
  }
  const p = projectOn(machine);
  p.commit("More", { "NOTES.md": "" });
  p.git("clone", "-q", "--depth=1", `file://${p.root}`, `${p.top}/shallow`);
  fs.copyFileSync(`${p.top}/shallow/.git/shallow`, `${p.root}/.git/shallow`);
  expect([(await p.run()).error.fix, p.calls()]).toEqual(["run: git fetch --unshallow", []]);
});
