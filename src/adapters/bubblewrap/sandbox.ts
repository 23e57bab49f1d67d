import fs from "node:fs";
import path from "node:path";
import type { FindSandbox, Rule } from "../../ports/sandbox.ts";
import { isInside, isLink, readIfThere } from "../../system/files.ts";
import { findOnPath } from "../../system/on-path.ts";
import { tryProgram } from "../../system/programs.ts";
import { removeTree } from "../../system/remove.ts";
import { howToAllow, howToInstall, type System } from "./advice.ts";

// There is no `--die-with-parent` and no `--new-session`: a job has no terminal, and the runner ends it by its process
// group, with time to clean up.
const BASE = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL".split(" ");
const NOTHING = ["--", "/bin/sh", "-c", ":"];

/** A mount point cannot be renamed, but a writable folder above it can, and another could then take its place. */
function withPins(rules: readonly Rule[]): Rule[] {
  const all: Rule[] = [];
  for (const rule of rules) {
    const outer = all.findLast((each) => isInside(each.path, rule.path));
    if (outer?.access === "write" && rule.access !== "write") {
      let folder = outer.path;
      for (const name of path.relative(outer.path, rule.path).split(path.sep).slice(0, -1))
        all.push({ path: (folder = path.join(folder, name)), access: "write" });
    }
    all.push(rule);
  }
  return all;
}

function mounts(rules: readonly Rule[]): string[] {
  const args: string[] = [];
  const last: string[] = [];
  // bubblewrap would make a missing mount point, and leave it behind.
  const present = rules.filter((rule) => rule.standIn !== undefined || fs.existsSync(rule.path));
  for (const { path: place, access, standIn, layerWork } of withPins(present)) {
    if (standIn !== undefined) {
      if (layerWork !== undefined) args.push("--overlay-src", place, "--overlay", standIn, layerWork, place);
      else args.push(access === "scratch" ? "--bind" : "--ro-bind", standIn, place);
    } else if (access === "write" || access === "read") {
      const bind = access === "write" ? "--bind-try" : "--ro-bind-try";
      args.push(...(isLink(place) ? ["--symlink", fs.readlinkSync(place)] : [bind, place]), place);
    } else if (!fs.statSync(place).isDirectory()) args.push("--ro-bind", "/dev/null", place);
    else {
      args.push("--tmpfs", place);
      // Only once all that is opened inside it has its mount point.
      if (access === "none") last.push("--remount-ro", place);
    }
  }
  return [...args, ...last];
}

/** It takes bubblewrap 0.11, Linux 5.11, and a file system that is no overlay itself. */
async function triesLayer(program: string, folder: string): Promise<boolean> {
  const trial = fs.mkdtempSync(path.join(folder, "layer-"));
  const [place = "", standIn, layerWork] = ["real", "own", "work"].map((name) =>
    fs.mkdirSync(path.join(trial, name), { recursive: true }),
  );
  const layer = mounts([{ path: place, access: "scratch", standIn, layerWork }]);
  const { ok } = await tryProgram([program, ...BASE, ...layer, "--", "/bin/sh", "-c", ': >"$0/file"', place], {});
  removeTree(trial);
  return ok;
}

export const findBubblewrap: FindSandbox = async (env) => {
  const system: System = { read: readIfThere, env };
  const found = findOnPath(env, "bwrap");
  if (found === null) return { why: "bubblewrap (bwrap) is not on your PATH", fix: howToInstall(system) };
  const program = fs.realpathSync(found);
  const { ok, output } = await tryProgram([program, ...BASE, "--unshare-net", ...NOTHING], {});
  if (!ok)
    return { why: `bubblewrap cannot start here: ${output}`, fix: howToAllow(system, program), isForbidden: true };
  let layers: Promise<boolean> | undefined;
  return {
    name: "bubblewrap",
    complaint: "bwrap: ",
    hasNamespaces: true,
    canLayer: (folder) => (layers ??= triesLayer(program, folder)),
    confine: (argv, { rules, network }) => [
      ...[program, ...BASE, ...(network ? ["--unshare-net"] : [])],
      ...[...mounts(rules), "--", ...argv],
    ],
  };
};
