// `npm run test:services [-- <area>…]`: installs the outside programs that each area needs, then runs its tests.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

const root = fileURLToPath(new URL("..", import.meta.url));
const tests = path.join(root, "test/services");

const known = readdirSync(tests, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);
const { values, positionals: asked } = parseArgs({
  options: { "install-only": { type: "boolean" } },
  allowPositionals: true,
});
const unknown = asked.find((area) => !known.includes(area));
if (unknown !== undefined) {
  console.error(`error: there is no area of service tests named ${unknown}`);
  console.error(`fix:   name one of ${known.join(", ")}, or none to run them all`);
  process.exit(1);
}
const areas = asked.length > 0 ? asked : known;

mkdirSync(path.join(root, ".services"), { recursive: true });
for (const area of areas) {
  // An area that needs a program exports `install()`, which reuses what .services/ already holds.
  const installer = path.join(tests, area, "install.mjs");
  if (existsSync(installer)) await (await import(pathToFileURL(installer).href)).install();
}
if (values["install-only"]) process.exit(0);

const vitest = path.join(root, "node_modules/vitest/vitest.mjs");
const folders = areas.map((area) => `test/services/${area}/`);
const { status } = spawnSync(process.execPath, [vitest, "run", "--project", "services", ...folders], {
  cwd: root,
  stdio: "inherit",
});
process.exitCode = status ?? 1;
