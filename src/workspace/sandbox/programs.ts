// What must be in sight for the programs on the PATH to run.
import fs from "node:fs";
import path from "node:path";
import { isInside, isLink, linkTarget, listIfReadable, resolved } from "../../system/files.ts";
import { partsOf } from "../../toolchains/installations.ts";

/** Each marks a folder that is one installation: of Python, conda, a JDK, Go or Flutter. */
const MARKS = ["pyvenv.cfg", "conda-meta", "jmods", "lib/modules", "pkg/tool", "bin/cache"];
/** The rest beside a `bin` may be a project, or a tool's login. */
const PARTS = ["lib", "lib64", "libexec", "include", "share"];

function aroundBin(bin: string): string[] {
  if (!/^(?:s?bin|shims)$/.test(path.basename(bin))) return [bin];
  const prefix = path.dirname(bin);
  if (MARKS.some((mark) => fs.existsSync(path.join(prefix, mark)))) return partsOf(prefix);
  return [bin, ...PARTS.map((part) => path.join(prefix, part))];
}

/** A program's file, with the installation that it is a part of. */
export function installationOf(program: string): string[] {
  const real = resolved(program);
  const modules = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  const next = isLink(program) ? [linkTarget(program)] : [];
  const folder = path.dirname(real);
  const isInstalled = /\/(?:bin|versions?(?:\/[^/]+)?|[^/]*\d\.\d[^/]*)$/.test(folder);
  return [...(modules ? [modules] : isInstalled ? aroundBin(folder) : []), ...next, program];
}

/** For the entries of a PATH that lie in one of the `hidden` folders. Other entries' links may lead there too. */
export function installationsOn(searchPath: readonly string[], hidden: readonly string[]): string[] {
  const isHidden = (place: string): boolean => hidden.some((folder) => isInside(folder, place));
  const places = [...new Set(searchPath)].flatMap((entry) => {
    const isOwn = isHidden(entry) || isHidden(resolved(entry));
    // The system's folders hold thousands of programs, and a package manager links none of them to a user's files.
    if (!isOwn && /^\/(?:usr\/)?s?bin$/.test(entry)) return [];
    const links = listIfReadable(entry)
      .map((name) => path.join(entry, name))
      .filter(isLink);
    const modules = path.basename(entry) === ".bin" ? [path.dirname(entry)] : [];
    return [...modules, ...aroundBin(entry), ...links.flatMap((link) => installationOf(link).slice(0, -1))];
  });
  return [...new Set(places)].filter((place) => isHidden(place) || isHidden(resolved(place)));
}
