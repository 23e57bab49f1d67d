import { openRepo } from "../../git/repo.ts";
import { dayOf } from "../../render/inputs.ts";
import { MANIFEST_FILE, readManifest } from "../../render/manifest.ts";
import { UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { EXIT, type World } from "../world.ts";

export async function review(world: World, options: { all?: boolean; json?: boolean }): Promise<number> {
  const { terminal } = world;
  const manifest = readManifest((await openRepo(world.cwd, world.env)).root);
  if (!manifest) throw new UserError(`this repository has no ${MANIFEST_FILE}`, { fix: "run: gantry render" });
  const today = dayOf(world.env);
  const all = Object.entries(manifest.components).map(([id, each]) => ({ id, ...each, due: each.reviewBy < today }));
  const due = all.filter((each) => each.due);
  const shown = options.all ? all : due;
  if (options.json) terminal.json(shown);
  else {
    for (const each of shown)
      terminal.out(
        [each.due ? "red" : "dim", each.reviewBy],
        `  ${each.id}${each.owner === null ? "" : `  ${each.owner}`}`,
      );
    terminal.out(`${due.length} of ${plural(all.length, "component")} past the date for review.`);
    if (due.length > 0)
      terminal.out(
        `Try one with gantry eval. Then move its reviewBy in ${MANIFEST_FILE}, or list it under render.skip.`,
      );
  }
  return due.length > 0 ? EXIT.failed : EXIT.done;
}
