// The counts in docs/runners.md: a real Temporal development server, a stand-in for GitHub, and a scripted agent.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ends } from "../../kit/project.js";
import { onStandIn } from "../forges/scene.js";
import { github } from "../forges/stand-ins/github.js";
import { startFleet } from "./machines/temporal.js";

test("a ticket's traffic stays within what the guide to fleets reckons with", async () => {
  const fleet = await startFleet();
  onTestFinished(fleet.remove);
  const GIT_TRACE = path.join(os.tmpdir(), `gantry-trace-${process.pid}`);
  onTestFinished(() => fs.rmSync(GIT_TRACE));
  await fleet.addWorker([], { GIT_TRACE });
  const ci = ({ hub, head }) => hub.setCheck(head, "unit", "passed", {});
  const { p, stage } = await onStandIn(github, { config: { runner: fleet.config() }, env: fleet.env, ci });
  p.env.GIT_TRACE = GIT_TRACE;
  ends(await p.json("run", p.name), "ready");

  const calls = (pattern) => p.read(GIT_TRACE).match(new RegExp(`built-in: git ${pattern}`, "g")).length;
  expect(fleet.temporal("workflow", "list")).toHaveLength(8);
  expect(stage.requests.filter(({ status }) => status !== 304).length).toBeLessThanOrEqual(37);
  expect(stage.requests.filter(({ method }) => method !== "GET").length).toBeLessThanOrEqual(12);
  expect(calls("receive-pack .*origin")).toBeLessThanOrEqual(12);
  expect(calls("receive-pack .*exchange")).toBeLessThanOrEqual(20);
  expect(calls("upload-pack .*exchange")).toBeLessThanOrEqual(20);
});
