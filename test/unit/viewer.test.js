import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tally } from "../../src/cli/stats/tally.ts";
import { lineAfter } from "../../src/cli/view/changes.ts";
import { excerptOf } from "../../src/cli/view/transcript.ts";
import { openRepo } from "../../src/git/repo.ts";
import { History } from "../../src/run/history.ts";
import { Secrets } from "../../src/secrets/secrets.ts";
import { project } from "../kit/project.js";

const SECRET = "a-made-up-secret-for-this-test";

function transcript(text, ended = true) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, "stdout"), text);
  const harness = { describe: (line) => [{ kind: "tool", text: line }] };
  const source = { files: { turn: () => folder }, harness, secrets: new Secrets({ SAMPLE_TOKEN: SECRET }) };
  return (place) => excerptOf(source, { turn: 1, ended }, { job: 0, stream: "stdout", ...place });
}
const linesOf = ({ activities }) => activities.map(({ text }) => text);

function bothWays(read) {
  const forward = [read({ from: 0 })];
  const backward = [read({})];
  while (forward.at(-1).to < forward.at(-1).size) forward.push(read({ from: forward.at(-1).to }));
  while (backward[0].from > 0) backward.unshift(read({ before: backward[0].from }));
  return [forward, backward].map((pages) => pages.flatMap(linesOf));
}

test("paging through a transcript, either way, gives each line once and masked", () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `${index} ${"é".repeat(index % 70)} ${SECRET}`);
  const masked = lines.map((line) => line.replace(SECRET, "***"));
  expect(bothWays(transcript(lines.join("\n")))).toEqual([masked, masked]);
});

test("an overlong line hides none of its neighbours", () => {
  for (const lines of bothWays(transcript(`first\n${"x".repeat(9e6)}\nlast\n`)))
    expect([...new Set(lines)]).toEqual(["first", "A line of over 4 MB is left out here.", "last"]);
});

test("half a line of a turn at work is held back, since it may be half a secret", () => {
  const read = transcript(`whole\n${SECRET.slice(0, 20)}`, false);
  expect([read({}), read({ from: 3 }), read({ from: 6 })].map(linesOf).flat().join()).not.toContain("made-up");
  expect(linesOf(read({}))).toEqual(["whole"]);
});

test("a mark follows its line to a newer head, unless that line has changed", async () => {
  const p = project();
  const range = ["a b c d e", "new a b C new new d"].map((words) =>
    p.commit("Write", { "f.txt": `${words.replaceAll(" ", "\n")}\n` }),
  );
  const { git } = await openRepo(p.root, p.env);
  const lines = await Promise.all([1, 2, 3, 4, 5].map((line) => lineAfter(git, range, "f.txt", line)));
  expect(lines).toEqual([2, 3, undefined, 7, undefined]);
});

test("an agent pays for its own turns, and answers for the rounds of the code that it wrote", () => {
  const turn = (harness, usd, wroteCode) => ({ harness, model: null, usd, counts: true, wroteCode });
  const run = (rounds, finished, ...turns) => ({
    run: `r${rounds}`,
    profile: "quick",
    finished,
    firstPass: rounds === 0,
    rounds,
    turns,
    checks: [],
    catches: [],
  });
  const { total, by_agent } = tally(
    [
      run(0, true, turn("claude", 1, true), turn("codex", null, false)),
      run(3, true, turn("claude", 2, true)),
      run(1, false, turn("codex", null, true)),
    ],
    [],
  );
  expect(total).toEqual({
    runs: 3,
    turns: 4,
    usd: 3,
    usd_per_run: 1.5,
    finished: 2,
    mean_rounds: 1.5,
    first_pass_rate: 0.5,
  });
  expect(by_agent).toMatchObject([
    { name: "claude", runs: 2, usd: 3, mean_rounds: 1.5, first_pass_rate: 0.5 },
    { name: "codex", runs: 2, usd: null, mean_rounds: null, first_pass_rate: null },
  ]);
});

test("a retry after a failure is a further leg, so that no span that was sent has to change", () => {
  const started = (turn) => ({ type: "turn-started", turn, step: "implement", agent: { harness: "command" } });
  const history = new History();
  [
    ...[{ type: "started" }, { type: "entered", step: "implement", round: 0 }, started(1)],
    ...[
      { type: "turn-ended", turn: 1, result: { kind: "crashed" } },
      { type: "stopped", status: "failed" },
    ],
    ...[{ type: "retried" }, { type: "from-a-later-release" }, started(2)],
  ].forEach((event, index) => history.take({ ...event, seq: index + 1, at: "" }));
  const legs = history.legs.map(({ ending, stays }) => [
    ending,
    stays.map(({ end, turns }) => [end?.seq, turns[0].turn]),
  ]);
  expect(legs).toEqual([
    ["failed", [[5, 1]]],
    [undefined, [[undefined, 2]]],
  ]);
});
