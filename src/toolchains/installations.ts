// Which parts of an installed tool, and of a version manager's folder, a sandboxed process needs.
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { type Env, inHome, inXdg } from "../system/env.ts";
import { listIfReadable } from "../system/files.ts";
import { toml } from "./manifests/formats.ts";
import type { SandboxNeeds, VersionManager } from "./sandbox.ts";
import { keeping, keepingLines } from "./settings.ts";

/** Where an installation keeps what its user has set or fetched, as against what was installed. */
const USERS_OWN = /^(?:\..*|etc|conf|config|var|conda-meta|pkgs|envs)$/;
/** What tools cannot start without, of those and of the plain files at the top. */
const NEEDED = [
  "{release,VERSION,version,go.env,pyvenv.cfg,.mise.backend*,.vcpkg-root,*.jar,*.so,*.so.*,*.dylib,*.dll}",
  "conf/{security,logging,logging.properties}",
  "etc/{ssl,openssl*,ca-certificates,fonts,ld.so.*}",
];

/** The paths that a glob matches, from `root`. */
export function expand(root: string, glob: string): string[] {
  return glob.split("/").reduce(
    (folders, step) => {
      if (step === ".") return folders;
      const matches = picomatch(step);
      return folders.flatMap((folder) =>
        listIfReadable(folder).flatMap((name) => (matches(name) ? [path.join(folder, name)] : [])),
      );
    },
    [root],
  );
}

function isProgramOrFolder(file: string): boolean {
  try {
    const stats = fs.statSync(file);
    return stats.isDirectory() || (stats.mode & 0o100) !== 0;
  } catch {
    return false;
  }
}

/** An installation's programs and libraries. Its settings may hold logins, as `etc/npmrc` and `pip.conf` do. */
export function partsOf(installation: string): string[] {
  const own = listIfReadable(installation)
    .filter((name) => !USERS_OWN.test(name))
    .map((name) => path.join(installation, name))
    .filter(isProgramOrFolder);
  return own.length === 0 ? [] : [...new Set([...own, ...NEEDED.flatMap((glob) => expand(installation, glob))])];
}

export function managedPaths({ root, parts = [], installations = [] }: VersionManager): string[] {
  if (!fs.existsSync(root)) return [];
  return [
    ...parts.flatMap((glob) => expand(root, glob)),
    ...installations.flatMap((glob) => expand(root, glob)).flatMap(partsOf),
  ];
}

/** The layout that rbenv has, and those that copy it. */
export const likeRbenv = (root: string): VersionManager => ({
  root,
  parts: ["{bin,libexec,shims,completions,version,*env.d}"],
  installations: ["{versions,plugins}/*"],
});

/** Each installation of `program` on the PATH, by the folder above its `bin`. */
export function prefixesOf(env: Env, program: string): string[] {
  const found = (env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, program))
    .filter((file) => path.isAbsolute(file) && fs.existsSync(file));
  return [...new Set(found.map((file) => path.dirname(path.dirname(fs.realpathSync(file)))))];
}

/** The version managers that serve every language. */
export const anyLanguage: SandboxNeeds = {
  usedBy: /^/,
  hosts: [],
  registries: /(?!)/g,
  places: (env) => [{ path: inHome(env, ".tool-versions"), use: "read" }],
  managers: (env) => [
    ...[inHome(env, ".asdf"), env.ASDF_DIR, env.ASDF_DATA_DIR, env.MISE_DATA_DIR ?? inXdg(env, "DATA", "mise")]
      .filter((root) => root !== undefined)
      .map((root) => ({
        root,
        parts: ["{bin,lib,libexec,shims,asdf.sh,defaults,version.txt}", "installs/*/.mise.backend*"],
        installations: ["installs/*/*", "plugins/*"],
      })),
    ...[inHome(env, ".linuxbrew"), "/home/linuxbrew/.linuxbrew"].map((root) => ({ root, installations: ["."] })),
  ],
  settings: (env) => [
    { path: inHome(env, ".asdfrc"), variable: "ASDF_CONFIG_FILE", harmless: keepingLines("legacy_version_file") },
    {
      path: inXdg(env, "CONFIG", "mise/config.toml"),
      variable: "MISE_GLOBAL_CONFIG_FILE",
      harmless: keeping(
        toml,
        "tools/*(/version)? settings/(experimental|legacy_version_file|idiomatic_version_file_enable_tools|trusted_config_paths)",
      ),
    },
  ],
};
