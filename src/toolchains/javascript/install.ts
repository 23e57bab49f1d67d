import { parseJson } from "../../system/fenced.ts";
import { shellWord } from "../../system/text.ts";
import type { Toolchain } from "../toolchain.ts";

const NPM_INSTALL = /^npm (?:ci|install|i)((?: +--[\w-]+(?:=[\w.-]+)?)*)$/;
/** Packages that come from the project's own files, or that npm has to build first. */
const NOT_FROM_A_REGISTRY = /"(?:file:|link:|\.\.?\/[^"]*\.t(?:gz|ar)|git[+:@]|github:)/;
const LIFECYCLE = /^(?:(?:pre|post)?(?:install|prepare)|prepublish)$/;
/** Fields of the root's manifest that decide nothing about which packages are fetched. */
const NOT_FOR_THE_FETCH = new Set([
  ...["version", "description", "keywords", "homepage", "bugs", "repository", "license", "author", "contributors"],
  ...["funding", "files", "main", "module", "browser", "types", "typings", "exports", "imports", "scripts"],
]);

export const splitInstall: Toolchain["splitInstall"] = (call, read) => {
  const flags = NPM_INSTALL.exec(call)?.[1];
  const manifest = parseJson(read("package.json") ?? "") as Record<string, unknown> | null | undefined;
  if (flags === undefined || !manifest) return undefined;
  const lists = Object.entries(manifest).filter(([key]) => /dependencies$|^overrides$/i.test(key));
  const versions = JSON.stringify(lists.map(([, list]) => Object.values(list ?? {}) as unknown[]));
  const resolved =
    (read("package-lock.json") ?? read("npm-shrinkwrap.json") ?? "").match(/"resolved": *"[^"]*"/g) ?? [];
  // In a version, a slash means a path or a repository.
  if (NOT_FROM_A_REGISTRY.test(versions + resolved.join()) || /"(?!npm:|https?:)[^"]*\/[^"]*"[,\]]/.test(versions))
    return undefined;

  // npm copies some of those fields into a lock file that it writes, and a workspace may depend on the root's version.
  const readsAll = "workspaces" in manifest || !/^npm ci\b| --no-package-lock\b/.test(call);
  return {
    fetch: `${call} --ignore-scripts --no-audit --no-fund`,
    parts: readsAll ? {} : { "package.json": Object.entries(manifest).filter(([key]) => !NOT_FOR_THE_FETCH.has(key)) },
    scripts() {
      // With every package in place, this only runs the project's scripts and makes a workspace's programs executable.
      const again = `npm install${flags} --no-save --no-audit --no-fund --prefer-offline`;
      if (flags.includes("--ignore-scripts")) return "workspaces" in manifest ? [again] : [];
      const installed = parseJson(read("node_modules/.package-lock.json") ?? "") as
        { packages?: Record<string, { name?: string; hasInstallScript?: boolean }> } | undefined;
      const names = Object.entries(installed?.packages ?? {})
        .filter(([place, { hasInstallScript }]) => hasInstallScript && place.includes("node_modules/"))
        .map(([place]) => shellWord(place.split("node_modules/").at(-1) ?? ""));
      const hasOwn =
        Object.keys(manifest.scripts ?? {}).some((name) => LIFECYCLE.test(name)) ||
        "workspaces" in manifest ||
        read("binding.gyp") !== undefined;
      return [
        ...(names.length > 0 ? [`npm rebuild ${[...new Set(names)].join(" ")}`] : []),
        ...(hasOwn ? [again] : []),
      ];
    },
  };
};
