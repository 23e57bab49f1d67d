// Serves the page and the manual on loopback, and decides who may ask.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { errorCode, errorText, UserError } from "../../system/errors.ts";
import { isInside } from "../../system/files.ts";

const HEADERS = {
  "content-security-policy": [
    ...["default-src 'none'", "script-src 'self'", "style-src 'self'", "img-src 'self' blob:", "connect-src 'self'"],
    ...["base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'"],
    ...["require-trusted-types-for 'script'", "trusted-types 'none'"],
  ].join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/** A foreign name that resolves to loopback shows in Host, and a foreign page in Origin. The port may be a tunnel's. */
const ownPagesOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header("host") ?? "";
  const origin = c.req.header("origin");
  const isOwn = origin === undefined ? ["GET", "HEAD"].includes(c.req.method) : origin === `http://${host}`;
  if (isOwn && /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host)) await next();
  else c.res = c.text("gantry answers only its own page, at 127.0.0.1 or localhost.\n", 403);
  for (const [name, value] of Object.entries(HEADERS)) c.res.headers.set(name, value);
};

export function fileReply(c: Context, site: string, name: string, status: 200 | 401 | 404 = 200): Response {
  const file = path.join(site, name);
  const isThere = !name.includes("\0") && isInside(site, file) && fs.existsSync(file) && fs.statSync(file).isFile();
  if (!isThere) return c.text("There is no such page. The manual is at /docs/.\n", 404);
  return c.body(fs.readFileSync(file), status, { "content-type": getMimeType(file) ?? "application/octet-stream" });
}

/** The manual and the page's own code, which say nothing about any repository. */
export function siteOf(site: string): Hono {
  const app = new Hono();
  app.use(ownPagesOnly);
  app.get("/docs", (c) => c.redirect("/docs/"));
  app.get("/docs/", (c) => fileReply(c, site, "docs/index.html"));
  app.get("/docs/*", (c) => fileReply(c, path.join(site, "docs"), c.req.path.slice("/docs/".length)));
  app.get("/static/*", (c) => fileReply(c, path.join(site, "static"), c.req.path.slice("/static/".length)));
  return app;
}

/** With no port asked for, the usual one if it is free, so that links outlive a restart. */
export async function listen(
  app: Hono,
  asked: number | undefined,
  usual: number,
): Promise<{ origin: string; close(): void }> {
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void answer(request, response));
  const bind = (port: number): Promise<unknown> => once(server.listen(port, "127.0.0.1"), "listening");
  await bind(asked ?? usual).catch((cause: unknown) => {
    if (asked === undefined) return bind(0);
    const why = errorCode(cause) === "EADDRINUSE" ? "another program is using it" : errorText(cause);
    throw new UserError(`gantry cannot listen on port ${asked}`, {
      why,
      fix: "name another, or leave --port out",
      cause,
    });
  });
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
