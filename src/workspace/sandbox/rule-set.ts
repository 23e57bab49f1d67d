import fs from "node:fs";
import path from "node:path";
import { type Rule, rulesFor } from "../../ports/sandbox.ts";
import { resolved } from "../../system/files.ts";

/** A rule for a real path, and the links through which it was named. */
interface Entry extends Rule {
  links: string[];
}

type Shown = Omit<Rule, "path">;

/** Whether what the user has there is out of sight. */
export const isHidden = ({ access, layerWork }: Shown): boolean =>
  (access === "none" || access === "scratch") && layerWork === undefined;

/** A deeper rule wins, and of two for one path, the later. */
export function lookUp(entries: readonly Rule[]): (place: string) => Rule {
  const rules = new Map(entries.map((entry) => [entry.path, entry]));
  const at = (place: string): Rule =>
    rules.get(place) ?? (place === path.sep ? { path: place, access: "read" } : at(path.dirname(place)));
  return at;
}

function linksOnTheWay(given: string, real: string): string[] {
  const links: string[] = [];
  for (let each = path.resolve(given); each !== real && each !== path.sep; each = path.dirname(each)) {
    if (fs.existsSync(each) && fs.lstatSync(each).isSymbolicLink())
      links.push(path.join(resolved(path.dirname(each)), path.basename(each)));
  }
  return links;
}

function makeFolder(folder: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true });
  } catch {
    // The program could not have made it either, and will say so if it needs it.
  }
}

export class RuleSet {
  readonly #entries: Entry[] = [];

  add(...rules: Rule[]): void {
    for (const { path: given, ...shown } of rules) {
      if (given.endsWith("/") && shown.access !== "read" && shown.access !== "none") makeFolder(given);
      const real = resolved(given);
      if (real !== path.sep) this.#entries.push({ ...shown, path: real, links: linksOnTheWay(given, real) });
    }
  }

  hides(file: string): boolean {
    return isHidden(lookUp(this.#entries)(resolved(file)));
  }

  /** Lets a path be read that is hidden so far. What may be written stays so, and so does a stand-in for it. */
  reveal(file: string): void {
    if (!fs.existsSync(file)) return;
    const at = lookUp(this.#entries);
    const real = resolved(file);
    const rule = at(real);
    if (rule.path === real && rule.standIn !== undefined) return;
    if ([real, ...linksOnTheWay(file, real)].map(at).some(isHidden))
      this.add({ path: file, access: rule.access === "write" ? "write" : "read" });
  }

  /** Hides a path that is in sight only because a folder above it is. */
  conceal(file: string): void {
    if (!fs.existsSync(file)) return;
    const real = resolved(file);
    const rule = lookUp(this.#entries)(real);
    if (rule.path !== real && !isHidden(rule)) this.add({ path: file, access: "none" });
  }

  /** In the order that the sandbox takes. */
  list(): Rule[] {
    const direct = lookUp(this.#entries.filter(({ links }) => links.length === 0));
    const all = lookUp(this.#entries);
    const isWritable = (file: string): boolean => [direct, all].some((at) => at(path.dirname(file)).access === "write");
    // A link in a writable place may be an earlier turn's. It must open nothing, and hide nothing of a copy.
    const entries = this.#entries.filter(
      (entry) => !entry.links.some(isWritable) || (isHidden(entry) && !isWritable(entry.path)),
    );

    const at = lookUp(entries);
    const rules = [...new Set(entries.map((entry) => entry.path))].flatMap((place): Rule[] => {
      const { access, standIn, layerWork } = at(place);
      const isImplied = standIn === undefined && access === at(path.dirname(place)).access;
      return isImplied ? [] : [{ path: place, access, standIn, layerWork }];
    });
    const shown = entries.filter((entry) => !isHidden(entry) || entry.standIn !== undefined);
    const links = [...new Set(shown.flatMap((entry) => entry.links))].filter((link) => isHidden(at(link)));
    return [...rules, ...rulesFor("read", links)].sort((one, other) => one.path.length - other.path.length);
  }
}
