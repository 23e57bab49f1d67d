// A git repository in an offline place, in which the built gantry drives real agent programs.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { calcSample } from "../../kit/calc.js";
import { GANTRY, offline, write } from "./offline.mjs";

export function repository(programs, { config, files }) {
  const place = offline(...programs);
  const git = (...args) =>
    execFileSync("git", args, {
      cwd: place.project,
      env: { PATH: process.env.PATH, HOME: place.home },
      encoding: "utf8",
    });
  const whole = { version: 1, sandbox: "required", notify: { desktop: false }, ...config };
  write(place.home, { ".gitconfig": "[user]\nname = Sample\nemail = sample@example.com\n" });
  write(place.project, { ...calcSample.files, ...files, ".gantry/config.yaml": whole });
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-qm", "Start");

  const folder = path.join(place.project, ".git/gantry/runs/divide");
  const events = (type) =>
    fs
      .readFileSync(path.join(folder, "record.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter((event) => event.type === type);
  /** What `gantry logs` shows. */
  const printed = () =>
    spawnSync(GANTRY[0], [GANTRY[1], "logs", "divide"], { cwd: place.project, encoding: "utf8" }).stdout;

  async function ticket(options, argv = [...GANTRY, "run", calcSample.ticket, "--json"]) {
    const ran = await place.run(argv, options);
    const status = JSON.parse(ran.stdout);
    if (status.error) throw new Error(ran.stderr);
    return { ...ran, status, turns: events("turn-ended") };
  }
  return { ...place, config: whole, git, events, printed, ticket };
}
