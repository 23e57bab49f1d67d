// What a confined process gets of the repository: its own copy, and the objects that the copy borrows.
import fs from "node:fs";
import path from "node:path";
import type { Rule } from "../../ports/sandbox.ts";
import { isInside, readIfThere, resolved } from "../../system/files.ts";
import type { Copy } from "../copies/copy.ts";
import { checkoutsOf } from "../copies/places.ts";
import type { Workspace } from "../workspace.ts";

export function closedPlaces(workspace: Workspace, home: string): Rule[] {
  return [
    // A repository of dotfiles is the home folder, which has rules of its own.
    ...checkoutsOf(workspace).filter((checkout) => !isInside(checkout, home)),
    workspace.repo.gitDir,
    path.dirname(workspace.home),
  ].map((place) => ({ path: place, access: "none" }));
}

/** Where the copy's git finds content, also for submodules and in a clone that borrows objects in its turn. */
export function borrowedPlaces(copy: Copy): string[] {
  return copy.withSubmodules.flatMap(({ repo }) => {
    const objects = path.join(repo.gitDir, "objects");
    const alternates = (readIfThere(path.join(objects, "info/alternates")) ?? "").split("\n").filter(Boolean);
    return [objects, path.join(repo.gitDir, "lfs"), ...alternates.map((each) => path.resolve(objects, each))];
  });
}

/** Build tools keep their caches among the packages, and Vite does not start where it cannot. */
export function packageCaches(modules: string, access: Rule["access"]): Rule[] {
  if (path.basename(modules) !== "node_modules") return [];
  const names = fs.existsSync(path.join(modules, "vite")) ? [".cache", ".vite/", ".vite-temp/"] : [".cache"];
  return names.map((name) => ({ path: `${resolved(modules)}/${name}`, access }));
}
