// One run with three real agent programs, in the sandbox. The model behind each is scripted.
import { expect, onTestFinished, test } from "vitest";
import { calcSample } from "../../kit/calc.js";
import { GANTRY } from "./offline.mjs";
import { PROGRAMS } from "./programs.mjs";
import { repository } from "./repository.mjs";

const ROLES = { tester: "pi", developer: "codex", reviewer: "claude" };
const STEPS = { "write-tests": "tester", implement: "developer", validate: "tester", review: "reviewer" };

test("Pi tests, Codex implements and Claude Code reviews", async () => {
  const agents = Object.fromEntries(Object.entries(ROLES).map(([role, name]) => [role, { ...PROGRAMS[name].agent }]));
  agents.default = agents.reviewer;
  agents.developer.effort = "high";
  const place = repository(Object.values(ROLES), {
    config: { ...calcSample.config, profile: "single-ticket", agents },
  });
  onTestFinished(place.remove);
  const scripts = Object.entries(STEPS).map(([step, role]) => {
    const { writes, answers } = PROGRAMS[ROLES[role]];
    const { write = {}, answer } = calcSample.honest[step];
    const edits = Object.entries(write).map(([file, text]) => writes(file, text));
    return { prompt: `^# Step \`${step}\``, replies: [...edits, answers(answer)] };
  });

  const { status, requests, left } = await place.ticket({ scripts });
  expect(status, place.printed()).toMatchObject({ status: "ready", round: 0, sandbox: "on", cost: { turns: 6 } });
  expect(status.criteria.map(({ result }) => result)).toEqual(["proven", "proven", "holds"]);
  expect(status.cost.input_tokens).toBe(123 * requests.length);
  expect(place.events("turn-started").map(({ agent }) => agent.harness)).toEqual(
    "pi codex pi claude claude claude".split(" "),
  );
  expect(requests.find(({ input }) => input)).toMatchObject({
    reasoning: { effort: "high" },
    text: { format: { strict: true } },
  });
  expect(left).toEqual([]);

  const doctor = await place.run([...GANTRY, "doctor"]);
  expect(doctor.code, doctor.stdout).toBe(0);
  expect(doctor.stdout).toMatch(/Pi 1\.11\.0 .* as tester; paid by the provider scripted/);
  expect(doctor.stdout).toMatch(/Codex 0\.177\.3 .* as developer; paid by the provider scripted/);
  expect(doctor.stdout).toMatch(/Claude Code 2\.1\.358.* reviewer.*; paid by the key in ANTHROPIC_API_KEY/);
});
