import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import which from "which";
import { quote } from "../../kit/script.js";
import { newestNode } from "../node.mjs";
import { install as installShells } from "../package/install.mjs";

/** The real agent programs, at the versions that the adapters were written for. */
export const PROGRAMS = {
  claude: ["@anthropic-ai/claude-code", "2.1.358"],
  codex: ["@openai/codex", "0.177.3"],
  pi: ["@earendil-works/pi-coding-agent", "1.11.0"],
  copilot: ["@github/copilot", "1.0.102"],
  opencode: ["opencode-ai", "1.19.5"],
  gemini: ["@google/gemini-cli", "0.72.0"],
};

const services = fileURLToPath(new URL("../../../.services", import.meta.url));
const folderOf = ([name, version]) => path.join(services, `${path.basename(name)}-${version}`);
const BUBBLEWRAP = path.join(services, "bubblewrap");

/** Pi needs a newer Node than gantry does, so a script of its name starts it with one. */
const PI_BIN = path.join(folderOf(PROGRAMS.pi), "bin");

/** The folders that hold the programs. */
export const AGENT_BINS = [
  PI_BIN,
  ...Object.values(PROGRAMS).map((program) => path.join(folderOf(program), "node_modules/.bin")),
];
export const SANDBOX_BIN = path.join(BUBBLEWRAP, "bin");

const YARN = ["yarn", "1.22.22"];
/** Yarn and zsh, which macOS's sandbox gets in the way of. */
export const TOOL_BINS = [path.join(folderOf(YARN), "node_modules/.bin"), path.join(services, "shells/bin")];

const run = promisify(execFile);

async function installPackage([name, version]) {
  const folder = folderOf([name, version]);
  if (fs.existsSync(folder)) return;
  console.error(`Installing ${name} ${version} into .services/`);
  // It gets its name last, so that an interrupted install is never taken for a whole one.
  const draft = `${folder}.partial`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { recursive: true });
  // Some have an install script that puts the native program in place.
  const manifest = { dependencies: { [name]: version }, allowScripts: { [name]: true } };
  fs.writeFileSync(path.join(draft, "package.json"), JSON.stringify(manifest));
  await run("npm", ["install", "--no-audit", "--no-fund", `--prefix=${draft}`]);
  fs.renameSync(draft, folder);
}

async function installBubblewrap() {
  if (fs.existsSync(path.join(SANDBOX_BIN, "bwrap")) || which.sync("bwrap", { nothrow: true })) return;
  console.error("Installing bubblewrap into .services/");
  fs.rmSync(BUBBLEWRAP, { recursive: true, force: true });
  await run("micromamba", ["create", "-q", "-y", "-p", BUBBLEWRAP, "-c", "conda-forge", "bubblewrap"]);
}

export async function install() {
  await Promise.all([installBubblewrap(), ...[YARN, ...Object.values(PROGRAMS)].map(installPackage)]);
  installShells();
  // The sandbox follows a link on the PATH, so this Node is in sight even where the checkout is in a hidden folder.
  const node = path.join(PI_BIN, "node-for-pi");
  fs.rmSync(PI_BIN, { recursive: true, force: true });
  fs.mkdirSync(PI_BIN, { recursive: true });
  fs.symlinkSync(path.join(newestNode(), "node"), node);
  const words = [node, path.join(folderOf(PROGRAMS.pi), "node_modules/.bin/pi")];
  fs.writeFileSync(path.join(PI_BIN, "pi"), `#!/bin/sh\nexec ${words.map(quote).join(" ")} "$@"\n`, { mode: 0o755 });
}
