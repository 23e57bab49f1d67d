import fs from "node:fs";
import path from "node:path";
import which from "which";
import type { FindSandbox, Rule } from "../../ports/sandbox.ts";
import { isInside, readIfThere } from "../../system/files.ts";
import { tryProgram } from "../../system/try-program.ts";

// The network is shared, for models, registries and services on loopback. There is no `--die-with-parent` and no
// `--new-session`: a job has no terminal, and the runner ends it by its process group, with time to clean up.
const BASE = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--cap-drop", "ALL"];

const INSTALL = "install bubblewrap, such as with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`";

function fixForRefusal(program: string): string {
  const is = (setting: string, value: string): boolean => readIfThere(`/proc/sys/${setting}`)?.trim() === value;
  if (is("kernel/apparmor_restrict_unprivileged_userns", "1"))
    return `give ${program} an AppArmor profile with the rule \`userns,\`, such as bwrap-userns-restrict from the package apparmor-profiles`;
  if (is("kernel/unprivileged_userns_clone", "0")) return "run: sudo sysctl kernel.unprivileged_userns_clone=1";
  if (is("user/max_user_namespaces", "0")) return "run: sudo sysctl user.max_user_namespaces=15000";
  return "allow user namespaces on this machine; in a container, that is a setting of the container";
}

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
  const [args, last]: [string[], string[]] = [[], []];
  // bubblewrap would make a missing mount point, and leave it behind.
  for (const { path: place, access } of withPins(rules.filter((rule) => fs.existsSync(rule.path)))) {
    if (access === "write" || access === "read") {
      const isLink = fs.lstatSync(place).isSymbolicLink();
      const bind = access === "write" ? "--bind-try" : "--ro-bind-try";
      args.push(...(isLink ? ["--symlink", fs.readlinkSync(place)] : [bind, place]), place);
    } else if (!fs.statSync(place).isDirectory()) args.push("--ro-bind", "/dev/null", place);
    else {
      args.push("--tmpfs", place);
      // Only once all that is opened inside it has its mount point.
      if (access === "none") last.push("--remount-ro", place);
    }
  }
  return [...args, ...last];
}

export const findBubblewrap: FindSandbox = async (env) => {
  const found = which.sync("bwrap", { path: env.PATH ?? "", nothrow: true });
  if (found === null) return { why: "bubblewrap (bwrap) is not on your PATH", fix: INSTALL };
  const program = fs.realpathSync(found);
  const { ok, output } = await tryProgram([program, ...BASE, "--", "/bin/sh", "-c", ":"], {});
  if (!ok) return { why: `bubblewrap cannot start here: ${output}`, fix: fixForRefusal(program) };
  return {
    name: "bubblewrap",
    complaint: "bwrap: ",
    confine: (argv, rules) => [program, ...BASE, ...mounts(rules), "--", ...argv],
  };
};
