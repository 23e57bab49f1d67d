import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { listFolder } from "../../system/files.ts";
import type { World } from "../world.ts";
import { serve, type ServeOptions } from "./serve.ts";
import { siteOf } from "./server.ts";

const USUAL_PORT = 7427;

export function docs(world: World, page: string | undefined, options: ServeOptions): Promise<number> {
  const pages = listFolder(path.join(world.site, "docs")).flatMap((file) => /^(.+)\.html$/.exec(file)?.[1] ?? []);
  const name = page === undefined ? undefined : path.parse(page).name;
  if (name !== undefined && !pages.includes(name))
    throw new UserError(`the manual has no page "${name}"`, { fix: `name one of these, or none: ${pages.join(", ")}` });
  const app = siteOf(world.site);
  app.get("/", (c) => c.redirect("/docs/"));
  return serve(world, app, `/docs/${name === undefined ? "" : `${name}.html`}`, options, USUAL_PORT);
}
