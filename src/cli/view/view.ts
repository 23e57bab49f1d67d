import { randomBytes, timingSafeEqual } from "node:crypto";
import { getCookie, setCookie } from "hono/cookie";
import { unattended } from "../../operations/caller.ts";
import { fetchTeam, openRuns } from "../../operations/team.ts";
import { reconnect, runsAway } from "../../run/away.ts";
import { findRun } from "../../run/layout.ts";
import type { World } from "../world.ts";
import type { Problem } from "./api.ts";
import { apiOf } from "./routes.ts";
import { serve, type ServeOptions } from "./serve.ts";
import { fileReply, siteOf } from "./server.ts";

const USUAL_PORT = 7426;
const RECONNECT_EVERY = 10_000;
const FETCH_TEAM_EVERY = 60_000;
const NO_TOKEN: Problem = {
  what: "this page has no valid token",
  why: "`gantry view` makes a new one each time that it starts",
  fix: "open the address that it printed",
};

const newSecret = (): string => randomBytes(24).toString("hex");

function matches(given: string | undefined, secret: string): boolean {
  const one = Buffer.from(given ?? "");
  const other = Buffer.from(secret);
  return one.length === other.length && timingSafeEqual(one, other);
}

/** A try that fails leaves what the page has. */
function keepUp(every: number, update: () => Promise<void>): void {
  setTimeout(
    () =>
      void update()
        .catch(() => undefined)
        .then(() => keepUp(every, update)),
    every,
  ).unref();
}

export async function view(
  world: World,
  run: string | undefined,
  options: ServeOptions & { team?: boolean },
): Promise<number> {
  const repo = await openRuns(world, options);
  const place = run === undefined ? "" : `#/runs/${encodeURIComponent(findRun(repo, run).name)}`;
  // A browser sends a cookie to every port of a host. So the cookie opens only the empty page, and never the API.
  const token = newSecret();
  const pass = newSecret();

  const followFleet = (): Promise<void> => reconnect(world, repo, runsAway(repo));
  await followFleet();
  keepUp(RECONNECT_EVERY, followFleet);
  if (options.team) keepUp(FETCH_TEAM_EVERY, () => fetchTeam(unattended(world), repo));

  const app = siteOf(world.site);
  app.get("/", (c) => {
    const cookie = `gantry-${new URL(c.req.url).port}`;
    const given = c.req.query("token");
    if (matches(given, token)) setCookie(c, cookie, pass, { httpOnly: true, sameSite: "Lax" });
    else if (!matches(getCookie(c, cookie), pass)) return fileReply(c, world.site, "locked.html", 401);
    // A link from an earlier start. The page would put its token in place of the one that works.
    else if (given !== undefined) return c.redirect("/");
    return fileReply(c, world.site, "index.html");
  });
  app.use("/api/*", async (c, next) =>
    matches(c.req.header("authorization"), `Bearer ${token}`) ? next() : c.json(NO_TOKEN, 401),
  );
  app.route("/api", apiOf(world, repo));
  return serve(world, app, `/?token=${token}${place}`, options, USUAL_PORT);
}
