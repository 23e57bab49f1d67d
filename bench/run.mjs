// `npm run bench [-- --json] [<name>…]`. Every value is measured in this run; lower is better.
import { parseArgs } from "node:util";
import { checkout } from "./checkout.mjs";
import { checks } from "./checks.mjs";
import { feature } from "./feature.mjs";
import { fleet } from "./fleet.mjs";
import { large } from "./large.mjs";
import { peer } from "./peer.mjs";
import { render } from "./render.mjs";
import { many, output, record } from "./scale.mjs";
import { strength } from "./strength.mjs";
import { disk, ticket } from "./ticket.mjs";
import { viewer } from "./viewer.mjs";

// The tests' kit turns the sandbox off, and a benchmark measures the default.
process.env.GANTRY_TEST_SANDBOX = "auto";

const BENCHMARKS = {
  peer,
  ticket,
  disk,
  strength,
  large,
  feature,
  record,
  output,
  many,
  checks,
  checkout,
  render,
  viewer,
  fleet,
};
const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown !== undefined) {
  console.error(`error: there is no benchmark ${unknown}\nfix:   name some of ${Object.keys(BENCHMARKS).join(", ")}`);
  process.exit(1);
}

const results = [];
for (const benchmark of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  for (const { name, value, target, detail } of await BENCHMARKS[benchmark]()) {
    const result = { name, value: Math.round(value * 100) / 100, target, met: value <= target, detail };
    results.push(result);
    const line = `${result.met ? "met " : "MISS"}  ${name}: ${result.value} (target ${target})${detail ? `; ${detail}` : ""}`;
    (values.json ? console.error : console.log)(line);
  }
}
if (values.json) console.log(JSON.stringify(results, null, 2));
