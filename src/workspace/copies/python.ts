// A Python environment remembers where a project was installed from, and imports it from there in any folder.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { UserError } from "../../system/errors.ts";
import { isInside, listFolder, readIfThere, resolved } from "../../system/files.ts";
import { findOnPath } from "../../system/on-path.ts";
import { asPattern } from "../../system/text.ts";
import { runCommand } from "../commands.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { isVirtualEnv, ownVirtualEnvs, setupEnv } from "./environment.ts";
import { checkoutsOf, treeFinder } from "./places.ts";

const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"];
const PYTHON_COMMAND = /\b(python[\d.]*|pytest|pip3?)\b/;
const INSTALLS_PROJECT = /\bpip3? install\b[^;&|\n]*\s(-e|--editable|["']?\.(\[\S*|["'/])?)(\s|$)/;
const MAKES_ENVIRONMENT = /venv|virtualenv|\b(uv|poetry|pdm|pipenv|hatch|conda|tox|docker)\b|--(target|prefix)\b/;
const LIST_SITES =
  "import site; print(*site.getsitepackages(), site.getusersitepackages() if site.ENABLE_USER_SITE else str(), sep=chr(10))";
const OWN_ENVIRONMENT =
  "give each work tree its own environment, with worktree.setup: python3 -m venv .venv && .venv/bin/pip install -e . pytest";
const MAX_SCRIPT = 64 * 1024;

const sitesUnder = (prefix: string): string[] =>
  listFolder(path.join(prefix, "lib")).flatMap((name) =>
    name.startsWith("python") ? [path.join(prefix, "lib", name, "site-packages")] : [],
  );

/** Path files, the import hooks of editable installs, and pip's notes of where a package came from. */
function pointerFiles(site: string): string[] {
  return listFolder(site).flatMap((name) => {
    if (name.endsWith(".dist-info")) return [path.join(site, name, "direct_url.json")];
    return /\.(pth|egg-link)$|^_.*editable.*\.py$/.test(name) ? [path.join(site, name)] : [];
  });
}

function pathsNamedIn(file: string): string[] {
  const text = readIfThere(file) ?? "";
  if (file.endsWith(".json")) {
    // An archive is the same for every tree, wherever it lies.
    const url = text.includes('"dir_info"') ? /"(file:\/\/\/[^"]*)"/.exec(text)?.[1] : undefined;
    return url === undefined ? [] : [fileURLToPath(url)];
  }
  return [...text.matchAll(/^(\/.*?)\s*$|["'](\/[^"'\n]+)["']/gm)].map(([, line, quoted]) => line ?? quoted ?? "");
}

/** Makes a virtual environment that `worktree.copy` brought name the copy in place of the user's checkout. */
export function adoptVirtualEnvs(workspace: Workspace, copy: Copy, copied: readonly string[]): void {
  const checkouts = checkoutsOf(workspace).map(asPattern);
  const checkout = new RegExp(`(?:${checkouts.join("|")})(?![\\w.-])`, "g");
  for (const marker of copied.filter((file) => path.basename(file) === "pyvenv.cfg")) {
    const prefix = path.join(copy.folder, path.dirname(marker));
    const scripts = listFolder(path.join(prefix, "bin")).map((name) => path.join(prefix, "bin", name));
    for (const file of [...scripts, ...sitesUnder(prefix).flatMap(pointerFiles)]) {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.size > MAX_SCRIPT || resolved(file) !== file) continue;
      const text = fs.readFileSync(file, "utf8");
      const adopted = text.replace(checkout, () => copy.folder);
      if (adopted !== text && !text.includes("\0")) fs.writeFileSync(file, adopted);
    }
  }
}

/** Before setup runs, since the install would also take the user's own environment away from their checkout. */
export function refuseSharedInstall(copy: Copy, line: string): void {
  if (!INSTALLS_PROJECT.test(line) || MAKES_ENVIRONMENT.test(line)) return;
  if ([".venv", "venv"].some((name) => isVirtualEnv(path.join(copy.folder, name)))) return;
  throw new UserError(`worktree.setup (${line}) would install the project into your own Python environment`, {
    why: "your checkout and every work tree would then import the code of the one that was set up last",
    fix: OWN_ENVIRONMENT,
  });
}

function usesPython({ settings: { config, commands: others } }: Workspace, copy: Copy): boolean {
  const checks = Object.values(config.checks).map((check) => (typeof check === "string" ? check : check.run));
  const commands = [config.worktree.setup, ...checks, ...others];
  return (
    PYTHON_COMMAND.test(commands.join("\n")) || MANIFESTS.some((name) => fs.existsSync(path.join(copy.folder, name)))
  );
}

/** Where the copy's Python finds installed packages. Only it can say, as it may be a version manager's shim. */
async function sitesOf(workspace: Workspace, copy: Copy, signal: AbortSignal): Promise<string[]> {
  const env = setupEnv(workspace, copy);
  const line = 'python3 -c "$1" || python -c "$1"';
  const asked = await runCommand(
    workspace,
    { line, args: [LIST_SITES], cwd: copy.folder, env, policy: { copy, sealed: copy.memo.isWrong } },
    signal,
    ({ log }) => (readIfThere(log) ?? "").split("\n").filter((row) => path.isAbsolute(row)),
  );
  const own = ownVirtualEnvs(copy);
  // pytest may be installed in another environment than the first python on the PATH.
  const pytest = own.length === 0 ? findOnPath(env, "pytest") : null;
  const prefixes = pytest === null ? own : [path.dirname(path.dirname(resolved(pytest)))];
  return [...new Set([...asked, ...prefixes.flatMap(sitesUnder)])];
}

/** Throws if the Python that a copy's commands get has the project installed from another tree. */
export async function checkPython(workspace: Workspace, copy: Copy, signal: AbortSignal): Promise<void> {
  const key = `${workspace.settings.generation}:${workspace.env.PATH ?? ""}`;
  if (copy.memo.pythonChecked === key || !usesPython(workspace, copy)) return;
  const treeOf = treeFinder(workspace);
  for (const site of await sitesOf(workspace, copy, signal)) {
    // A shared environment that names this copy will name another as soon as that one is set up.
    const isOwn = (source: string): boolean => isInside(copy.folder, resolved(site)) && isInside(copy.folder, source);
    for (const file of pointerFiles(site)) {
      const source = pathsNamedIn(file)
        .map(resolved)
        .find((each) => treeOf(each) !== undefined && !isOwn(each));
      if (source === undefined) continue;
      throw new UserError(`Python would import the project from ${source}, whatever a work tree holds`, {
        why: `it is installed from there, according to ${file}`,
        fix: OWN_ENVIRONMENT,
      });
    }
  }
  copy.remember({ pythonChecked: key });
}
