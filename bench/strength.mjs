// `gantry check --only strength` beside Stryker, on the same new lines and the same tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { GANTRY, stage } from "../demo/stage.mjs";
import { install } from "./install.mjs";
import { ratio, sized, time } from "./measure.mjs";

const FOLDER = fileURLToPath(new URL("../.services/stryker", import.meta.url));
const TIMES = sized(3, 1);

const SOURCE = `export function merge(spans) {
  const merged = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (to < from) throw new RangeError("it ends before it starts");
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

export function gaps(spans, least = 1) {
  const found = [];
  let end;
  for (const [from, to] of merge(spans)) {
    if (end !== undefined && from - end >= least) found.push([end, from]);
    end = to;
  }
  return found;
}

export function total(spans, cap = Infinity) {
  let sum = 0;
  for (const [from, to] of merge(spans)) {
    sum = sum + (to - from);
    if (sum > cap) return cap;
  }
  return sum;
}
`;
const TESTS = `import assert from "node:assert/strict";
import test from "node:test";
import { gaps, merge, total } from "../src/spans.js";

test("merges", () => assert.deepEqual(merge([[4, 6], [1, 5], [8, 9]]), [[1, 6], [8, 9]]));
test("finds gaps", () => assert.deepEqual(gaps([[1, 2], [5, 6]]), [[2, 5]]));
test("adds up", () => assert.equal(total([[1, 3], [5, 6]]), 3));
`;

/** Milliseconds until `hasSurvivor` first holds, and until the end. */
async function race([program, ...args], place, hasSurvivor) {
  const began = performance.now();
  const child = spawn(program, args, { ...place, stdio: ["ignore", "ignore", "pipe"] });
  let printed = "";
  let first = undefined;
  child.stderr.on("data", (chunk) => (printed += chunk));
  const look = () => (first ??= hasSurvivor(printed) ? performance.now() - began : undefined);
  const timer = setInterval(look, 25);
  const [code] = await once(child, "close");
  clearInterval(timer);
  assert.ok(code === 0 && look(), printed);
  return { first, all: performance.now() - began };
}

/** Other tests of the project, which take a minute together and reach none of the new lines. */
function addSlowTests(place) {
  const text = `import test from "node:test";\ntest("waits", () => new Promise((done) => setTimeout(done, ${sized(3000, 50)})));\n`;
  for (let count = 0; count < sized(20, 1); count += 1)
    fs.writeFileSync(path.join(place.cwd, `test/slow-${count}.test.js`), text);
  time(["sh", "-c", "git add -A && git commit -qm 'Add slow tests'"], place);
}

async function round(prepare) {
  const place = stage();
  try {
    prepare?.(place);
    for (const [file, text] of Object.entries({ "src/spans.js": SOURCE, "test/spans.test.js": TESTS }))
      fs.writeFileSync(path.join(place.cwd, file), text);
    time(["sh", "-c", "git switch -qc spans && git add -A && git commit -qm 'Add spans'"], place);
    const ours = await race([process.execPath, GANTRY, "check", "--only", "strength"], place, (text) =>
      text.includes("no test fails"),
    );

    const events = path.join(place.top, "events");
    const plugins = [path.join(FOLDER, "node_modules/@stryker-mutator/tap-runner/dist/src/index.js")];
    const settings = {
      plugins,
      testRunner: "tap",
      mutate: ["src/spans.js"],
      reporters: ["event-recorder"],
      eventReporter: { baseDir: events },
    };
    fs.writeFileSync(path.join(place.cwd, "stryker.conf.json"), JSON.stringify(settings));
    const isSurvivor = (name) =>
      name.includes("onMutantTested") &&
      /"Survived"|"NoCoverage"/.test(fs.readFileSync(path.join(events, name), "utf8"));
    const stryker = [path.join(FOLDER, "node_modules/.bin/stryker"), "run"];
    return {
      ours,
      theirs: await race(stryker, place, () => fs.existsSync(events) && fs.readdirSync(events).some(isSurvivor)),
    };
  } finally {
    place.remove();
  }
}

export async function strength() {
  install(FOLDER, { "@stryker-mutator/core": "9.0.1", "@stryker-mutator/tap-runner": "9.0.1" });
  const rounds = [];
  for (let count = 0; count < TIMES; count += 1) rounds.push(await round());
  const median = (side, key) => rounds.map((each) => each[side][key]).sort((a, b) => a - b)[Math.floor(TIMES / 2)];
  const quick = Object.entries({ first: "the first survivor", all: "all faults" }).map(([key, name]) => ({
    name: `${name} / Stryker`,
    target: 0.5,
    ...ratio(TIMES, median("ours", key), median("theirs", key)),
  }));
  const { ours, theirs } = await round(addSlowTests);
  return [
    ...quick,
    { name: "all faults, with a suite of a minute / Stryker", target: 0.5, ...ratio(1, ours.all, theirs.all) },
  ];
}
