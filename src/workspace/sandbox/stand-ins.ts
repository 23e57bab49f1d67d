// What a confined process gets in place of the user's caches and settings, so that it never writes to theirs.
import fs from "node:fs";
import path from "node:path";
import type { Place, Rule, Sandbox } from "../../ports/sandbox.ts";
import type { Env } from "../../system/env.ts";
import { isInside, isRealFolder, readIfThere, resolved } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import type { SettingsFile } from "../../toolchains/sandbox.ts";
import type { Copy } from "../copies/copy.ts";
import { lookUp, RuleSet } from "./rule-set.ts";

const homeOf = (copy: Copy): string => path.join(copy.meta, "home");

/** Forgets all that the copy's processes have downloaded or stored outside the copy. */
export function emptyStandIns(copy: Copy): void {
  removeTree(homeOf(copy));
}

interface Context {
  sandbox: Sandbox;
  copy: Copy;
  rules: RuleSet;
  /** A folder of this job's, which it can read and not write. */
  given: string;
  /** What the user has cached may hold private packages. */
  seeds: boolean;
  /** The variables that the job has so far. */
  env: Env;
}

export class StandIns {
  /** Tell tools of the stand-ins that could not be shown at the usual path. */
  readonly env: Record<string, string> = {};
  /** Those stand-ins, by the usual path. */
  readonly #moved = new Map<string, string>();
  #files = 0;

  constructor(private readonly context: Context) {}

  async place({ path: place, use, variable }: Place): Promise<void> {
    const { sandbox, copy, rules, seeds, env } = this.context;
    if (use === "read" || use === "write") {
      // Without namespaces, a rule also keeps a setting from being made.
      if (fs.existsSync(place) || !sandbox.hasNamespaces) rules.add({ path: place, access: use });
      if (variable !== undefined && !sandbox.hasNamespaces && !env[variable]) this.env[variable] = place;
      this.#linkIntoMoved(place);
    } else if (use === "state") {
      if (sandbox.hasNamespaces && !rules.hides(place)) fs.mkdirSync(place, { recursive: true });
      rules.add(sandbox.hasNamespaces ? this.#folderFor(place) : { path: `${place}/`, access: "write" });
    } else if (use === "cache" && this.#canShowAt(place)) rules.add(this.#folderFor(place));
    else if (use === "cache") {
      if (variable === undefined) return;
      const { standIn } = this.#folderFor(place);
      rules.add({ path: standIn, access: "write" });
      this.#moved.set(place, (this.env[variable] = standIn));
    } else if (fs.existsSync(place) && (seeds || use === "layer")) {
      if (await sandbox.canLayer(copy.meta))
        rules.add({ ...this.#folderFor(place), layerWork: this.#own("work", place) });
      else if (use === "layer") await this.place({ path: place, use: "read" });
    }
  }

  /** Shows `text` as the content of a settings file. */
  file({ path: place, variable }: Pick<SettingsFile, "path" | "variable">, text: string): void {
    const { rules, given } = this.context;
    const standIn = path.join(given, `${(this.#files += 1)}-${path.basename(place)}`);
    fs.writeFileSync(standIn, text);
    if (this.#canShowAt(place)) {
      rules.add({ path: place, access: "none", standIn });
      return;
    }
    rules.add({ path: place, access: text === readIfThere(place) ? "read" : "none" });
    if (variable !== undefined) this.env[variable] = standIn;
    const folder = this.#moved.get(path.dirname(place));
    if (folder === undefined) return;
    // What is there may be a link that an earlier process has left.
    removeTree(path.join(folder, path.basename(place)));
    fs.copyFileSync(standIn, path.join(folder, path.basename(place)));
  }

  /** A tool that was told of a cache's stand-in looks there for the parts of that cache too. */
  #linkIntoMoved(place: string): void {
    const [cache, standIn] = [...this.#moved].findLast(([each]) => isInside(each, path.dirname(place))) ?? [];
    if (cache === undefined || standIn === undefined || !fs.existsSync(place)) return;
    let folder = standIn;
    for (const name of path.relative(cache, place).split(path.sep).slice(0, -1)) {
      folder = path.join(folder, name);
      // What is there may be a link that an earlier process has left.
      if (isRealFolder(folder)) continue;
      removeTree(folder);
      fs.mkdirSync(folder);
    }
    const link = path.join(folder, path.basename(place));
    if (resolved(link) === resolved(place)) return;
    removeTree(link);
    fs.symlinkSync(place, link);
  }

  /** Nothing can be mounted at a path that is missing from a folder of the user's. */
  #canShowAt(place: string): boolean {
    return this.context.sandbox.hasNamespaces && (this.context.rules.hides(place) || fs.existsSync(place));
  }

  #own(kind: string, place: string): string {
    const folder = path.join(homeOf(this.context.copy), kind, encodeURIComponent(resolved(place)).slice(-200));
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }

  #folderFor(place: string): Rule & { standIn: string } {
    return { path: place, access: "scratch", standIn: this.#own("files", place) };
  }
}

/** The sandbox makes its mount points in stand-ins, and would follow a link that an earlier process left in the way. */
export function clearMountPoints(rules: readonly Rule[]): void {
  const at = lookUp(rules);
  for (const rule of rules) {
    const { path: outer, standIn } = at(path.dirname(rule.path));
    if (standIn === undefined || !isInside(outer, rule.path)) continue;
    const real = fs.lstatSync(rule.standIn ?? rule.path, { throwIfNoEntry: false });
    const point = path.join(standIn, path.relative(outer, rule.path));
    let place = standIn;
    for (const name of path.relative(outer, rule.path).split(path.sep)) {
      const found = fs.lstatSync((place = path.join(place, name)), { throwIfNoEntry: false });
      const fits = place !== point || real?.isDirectory() ? found?.isDirectory() : found?.isFile() && real?.isFile();
      if (fits) continue;
      if (found) removeTree(place);
      break;
    }
  }
}
