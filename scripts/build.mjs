// Bundles the source into dist/, split so that a command loads only what it uses.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { buildSite } from "./site/site.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = path.join(root, "dist");
const manifest = (folder) => JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
const { version, dependencies = {} } = manifest(root);

const options = {
  cwd: root,
  platform: "node",
  external: [...Object.keys(dependencies), /^@temporalio\//],
  resolve: { mainFields: ["module", "main"] },
  transform: { target: "node20", define: { GANTRY_VERSION: JSON.stringify(version) } },
  write: false,
  // Node loads CommonJS faster than ES modules.
  output: { format: "cjs", dynamicImportInCjs: false, minify: { mangle: false } },
};
const programs = [
  { input: { gantry: "src/gantry.ts" } },
  { input: { "acp-bridge": "src/programs/acp-bridge.ts" } },
  { input: { "with-servers": "src/programs/with-servers.ts" } },
  ...["proxy", "relay", "dispatcher", "trial"].map((name) => ({
    input: { [`sandbox-${name}`]: `src/programs/sandbox-${name}.ts` },
  })),
  // It is loaded into the project's own Node, which may be old.
  { input: { "sandbox-fetch": "src/programs/sandbox-fetch.ts" }, transform: { target: "node12" } },
  { input: { "temporal-workflow": "src/adapters/temporal/workflow.ts" } },
];
const [siteLibraries, ...builds] = await Promise.all([
  buildSite(root, version),
  ...programs.map((program) => build({ ...options, ...program })),
]);
const output = builds.flatMap((each) => each.output);

/** The licences of the bundled libraries ask that their notices travel with them. */
function notices() {
  const files = [...output.flatMap((chunk) => chunk.moduleIds), ...siteLibraries.map((file) => path.join(root, file))];
  const folders = files.flatMap(
    (file) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file.slice(root.length - 1))?.[0] ?? [],
  );
  return [...new Set(folders)].sort().map((relative) => {
    const folder = path.join(root, relative);
    const { name, version, license } = manifest(folder);
    const file = fs.readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), "utf8") : ""}`;
  });
}

/** The commit that is being built, as npm would install it. Undefined unless a remote has just these sources. */
function source() {
  // npm builds a git dependency in a temporary folder, and names it here.
  const fetched = process.env._PACOTE_NO_PREPARE_?.split("\n").at(-1);
  const git = (...args) => spawnSync("git", args, { cwd: root, encoding: "utf8" }).stdout?.trim() ?? "";
  const isPushed = () =>
    fs.existsSync(path.join(root, ".git")) &&
    git("status", "--porcelain", "--untracked-files=no") === "" &&
    git("for-each-ref", "--contains=HEAD", "--count=1", "refs/remotes/origin") !== "";
  const remote = () => git("config", "remote.origin.url").replace(/^([\w.-]+@[\w.-]+):/, "ssh://$1/");
  const url = URL.parse(fetched ?? (isPushed() ? `git+${remote()}#${git("rev-parse", "HEAD")}` : ""));
  // Without any password that the URL has.
  return url?.host ? `${url.protocol}//${url.host}${url.pathname}${url.hash}` : undefined;
}

const files = new Map(output.map((chunk) => [chunk.fileName, chunk.code]));
// The program's own file stands for the build, as in the viewer's index, so it must change with any other.
const digest = createHash("sha256")
  .update([...files.values()].join(""))
  .digest("hex");
files.set("gantry.js", `${files.get("gantry.js")}\n// ${digest}\n`);
files.set("package.json", '{ "type": "commonjs" }\n');
files.set("source.txt", `${source() ?? ""}\n`);
files.set("THIRD-PARTY-NOTICES.txt", notices().join(`\n${"-".repeat(80)}\n`));

// Unchanged files are left alone, so that a build does not disturb a gantry that is running from this one.
fs.mkdirSync(dist, { recursive: true });
for (const [name, text] of files) {
  const file = path.join(dist, name);
  if (fs.existsSync(file) && fs.readFileSync(file, "utf8") === text) continue;
  fs.writeFileSync(file, text, { mode: name === "gantry.js" ? 0o755 : 0o644 });
}
const stale = fs.readdirSync(dist).filter((name) => name !== "site" && !files.has(name));
for (const name of stale) fs.rmSync(path.join(dist, name), { recursive: true, force: true });
