// The demo's ticket, in a project with real development packages, against one install and one run of its checks.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { GANTRY, stage } from "../demo/stage.mjs";
import { lending, medians, ratio, sized, time } from "./measure.mjs";

const PACKAGES = sized({ eslint: "9.39.1", prettier: "3.6.2", typescript: "5.9.3" }, { eslint: "9.39.1" });
const CHECKS = { lint: "eslint src", unit: "node --test" };
const TIMES = 3;

const npmSetting = (key) => execFileSync("npm", ["config", "get", key], { encoding: "utf8" }).trim();

/** It shares npm's settings and cache with the user, so that neither side waits for a download. */
function stageWithPackages(more) {
  const place = stage();
  const inProject = (file) => path.join(place.cwd, file);
  for (const [name, key] of Object.entries({ ".npmrc": "userconfig", ".npm": "cache" }))
    fs.symlinkSync(npmSetting(key), path.join(place.top, name));
  for (const [name, value] of Object.entries(process.env))
    if (/^(?:npm_config_registry|https?_proxy|no_proxy|node_extra_ca_certs)$/i.test(name)) place.env[name] = value;

  const manifest = JSON.parse(fs.readFileSync(inProject("package.json"), "utf8"));
  fs.writeFileSync(inProject("package.json"), JSON.stringify({ ...manifest, devDependencies: PACKAGES }));
  fs.writeFileSync(inProject("eslint.config.js"), 'export default [{ rules: { "no-unused-vars": "error" } }];\n');
  fs.writeFileSync(inProject(".gitignore"), "node_modules\n");
  const config = fs.readFileSync(inProject(".gantry/config.yaml"), "utf8").replace(/^checks:\n.*\n/m, "");
  const added = `checks: ${JSON.stringify(CHECKS)}\nworktree: { setup: npm ci }\n${more}\n`;
  fs.writeFileSync(inProject(".gantry/config.yaml"), config + added);
  time(["sh", "-c", "npm install --package-lock-only && git add -A && git commit -qm 'Add packages'"], place);
  return place;
}

const withPackages = (more = "") => lending(() => stageWithPackages(more));
const run = (place, name) => time([process.execPath, GANTRY, "run", "tickets/compound.md", "--name", name], place);
const plainly = (place) =>
  time(["sh", "-c", ["npm ci", 'PATH="node_modules/.bin:$PATH"', ...Object.values(CHECKS)].join(" && ")], place);

export function ticket() {
  const seconds = [];
  const [first, withFaults, floor] = medians(
    TIMES,
    () =>
      withPackages("strength: { faults: 0 }")((place) => {
        const took = run(place, "first");
        seconds.push(run(place, "second"));
        return took;
      }),
    () => withPackages()((place) => run(place, "first")),
    () => withPackages()(plainly),
  );
  const second = seconds.sort((a, b) => a - b)[Math.floor(seconds.length / 2)];
  return [
    { name: "a first ticket / one install and its checks", target: 2, ...ratio(TIMES, first, floor) },
    { name: "a second on the same base", target: 1, ...ratio(TIMES, second, floor) },
    { name: "a first, with strength on", target: 2, ...ratio(TIMES, withFaults, floor) },
  ];
}

const megabytes = (...folders) =>
  parseInt(
    execFileSync("du", ["-skc", ...folders], { encoding: "utf8" })
      .trim()
      .split("\n")
      .at(-1),
  ) / 1000;

export function disk() {
  return withPackages()((place) => {
    for (let count = 0; count < sized(30, 1); count += 1) run(place, `run-${count}`);
    const held = megabytes(place.env.GANTRY_HOME, path.join(place.cwd, ".git/gantry"));
    plainly(place);
    const install = megabytes(path.join(place.cwd, "node_modules"));
    const detail = `${Math.round(held)} MB against ${Math.round(install)} MB`;
    return [{ name: "disk of thirty finished runs / one install", target: 2, value: held / install, detail }];
  });
}
