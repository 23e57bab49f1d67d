// A whole ticket with instant shell agents, in a repository of 50,000 files.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { calcSample } from "../test/kit/calc.js";
import { BIN, Scratch } from "../test/kit/scratch.js";
import { floor } from "./floor.mjs";
import { compare, lending, sized, time } from "./measure.mjs";

const FILES = sized(50_000, 500);

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The sample's honest agent, in nothing but the shell's own commands. */
const AGENT = `case $GANTRY_STEP in
${Object.entries(calcSample.honest)
  .map(([step, { write = {}, answer }]) => {
    const writes = Object.entries(write).map(([file, text]) => `printf %s ${quoted(text)} >${file}\n`);
    return `${step})\n${writes.join("")}printf %s ${quoted(JSON.stringify(answer))} >"$GANTRY_ANSWER" ;;\n`;
  })
  .join("")}esac
`;

/** Commits modules of about 1 KB, 50 in a folder, in one pack as a clone has them. */
function addFiles(p, count) {
  const file = (id) => {
    const line = (n) => `export const value${n} = (input) => input * ${id} + ${n};\n`;
    const text = Array.from({ length: 20 }, (_, n) => line(n)).join("");
    const folder = `packages/p${Math.floor(id / 1000)}/part${Math.floor(id / 50) % 20}`;
    return `M 100644 inline ${folder}/m${id}.js\ndata ${text.length}\n${text}\n`;
  };
  const header = "commit refs/heads/main\ncommitter Sample <sample@example.com> 1700000000 +0000\ndata 5\nGrow\n";
  const input = `${header}from refs/heads/main^0\n${Array.from({ length: count }, (_, id) => file(id)).join("")}`;
  execFileSync("git", ["fast-import", "--quiet"], { cwd: p.cwd, env: p.env, input });
}

/** Neither side reads the added files from the user's checkout, so they are not written there. */
export function stageLarge(count) {
  const p = new Scratch();
  const agent = ["/bin/sh", path.join(p.top, "instant.sh")];
  fs.writeFileSync(agent[1], AGENT);
  p.configure({ agents: { default: { harness: "command", command: agent } } });
  addFiles(p, count);
  return { top: p.top, cwd: p.cwd, env: p.env, agent, remove: () => execFileSync("rm", ["-rf", p.top]) };
}

const withGantry = () => [process.execPath, BIN, "run", calcSample.ticket];
const withScript = (place) => floor("large", place, place.agent);

export function large() {
  const timed = (argvIn) => () =>
    lending(() => stageLarge(FILES))((place) => {
      // So that neither side waits for the disk to take in what the other wrote and removed.
      execFileSync("sync");
      return time(argvIn(place), place);
    });
  const name = "one ticket in 50,000 files / bare script";
  return [{ name, target: 1.5, ...compare(3, timed(withGantry), timed(withScript)) }];
}
