import fs from "node:fs";
import path from "node:path";
import type { Rule } from "../../ports/sandbox.ts";
import { resolved } from "../../system/files.ts";

type Access = Rule["access"];

/** A rule for a real path, and the links through which it was named. */
interface Entry extends Rule {
  links: string[];
}

const isHidden = (access: Access): boolean => access === "none" || access === "scratch";

/** A deeper rule wins, and of two for one path, the later. */
function lookUp(entries: readonly Entry[]): (place: string) => Access {
  const rules = new Map(entries.map((entry) => [entry.path, entry.access]));
  const at = (place: string): Access => rules.get(place) ?? (place === path.sep ? "read" : at(path.dirname(place)));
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
    for (const { path: given, access } of rules) {
      if (given.endsWith("/") && access === "write") makeFolder(given);
      const real = resolved(given);
      if (real !== path.sep) this.#entries.push({ path: real, access, links: linksOnTheWay(given, real) });
    }
  }

  /** Lets a path be read that is hidden so far. What may be written stays so. */
  reveal(file: string): void {
    if (!fs.existsSync(file)) return;
    const [at, real] = [lookUp(this.#entries), resolved(file)];
    if ([real, ...linksOnTheWay(file, real)].map(at).some(isHidden))
      this.add({ path: file, access: at(real) === "write" ? "write" : "read" });
  }

  /** In the order that the sandbox takes. */
  list(): Rule[] {
    const direct = lookUp(this.#entries.filter(({ links }) => links.length === 0));
    const all = lookUp(this.#entries);
    const isWritable = (file: string): boolean => [direct, all].some((at) => at(path.dirname(file)) === "write");
    // A link in a writable place may be an earlier turn's. It must open nothing, and hide nothing of a copy.
    const entries = this.#entries.filter(
      ({ path: place, access, links }) => !links.some(isWritable) || (isHidden(access) && !isWritable(place)),
    );

    const at = lookUp(entries);
    const places = [...new Set(entries.map((entry) => entry.path))];
    const links = new Set(entries.flatMap((entry) => (isHidden(entry.access) ? [] : entry.links)));
    return [
      ...places.flatMap((place) => (at(place) === at(path.dirname(place)) ? [] : [{ path: place, access: at(place) }])),
      ...[...links].flatMap((link): Rule[] => (isHidden(at(link)) ? [{ path: link, access: "read" }] : [])),
    ].sort((one, other) => one.path.length - other.path.length);
  }
}
