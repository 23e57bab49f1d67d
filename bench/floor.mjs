// gantry against a bare script that does the same work.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { time } from "./measure.mjs";

/** The command line of a script in floor/. `agent` is a program and its one argument. */
export const floor = (name, { top }, agent) => [
  "/bin/sh",
  fileURLToPath(new URL(`floor/${name}.sh`, import.meta.url)),
  path.join(top, "trees"),
  ...agent,
];

/** The test commands that `argv` starts, seen through a `program` on PATH that notes its arguments. */
function commandsOf(program, argv, place) {
  const real = execFileSync("/bin/sh", ["-c", `command -v ${program}`], { env: place.env, encoding: "utf8" }).trim();
  const log = path.join(place.top, "commands");
  const shim = `#!/bin/sh\necho "$*" >> '${log}'\nexec '${real}' "$@"\n`;
  fs.writeFileSync(path.join(place.top, program), shim, { mode: 0o755 });
  time(argv, { ...place, env: { ...place.env, PATH: `${place.top}:${place.env.PATH}` } });
  return fs.readFileSync(log, "utf8");
}

/** Throws unless both sides start the same tests in the same order. `staged` lends a new repository to its argument. */
export function checkSameWork(program, staged, ...sides) {
  const [ours, theirs] = sides.map((argvIn) => staged((place) => commandsOf(program, argvIn(place), place)));
  assert.equal(theirs, ours, "the script must start the commands that gantry starts");
}
