// A stand-in for a forge or a tracker, on loopback. It is no real service: it plays a few routes from a Hub, holds
// each request and reply against the service's API description, and fails on request.
import { createHash } from "node:crypto";
import http from "node:http";
import { Hub } from "./hub.js";

export const TOKEN = "made-up-token-for-a-stand-in";
/** Small, so that every list is paged. */
const PAGE = 2;

export class Refusal extends Error {
  constructor(status, message, headers = {}) {
    super(message);
    Object.assign(this, { status, headers });
  }
}

export function found(value) {
  if (value === undefined) throw new Refusal(404, "Not Found");
  return value;
}

function match(routes, method, path) {
  for (const [name, route] of Object.entries(routes)) {
    const [verb, template] = name.split(" ");
    const pattern = template.replace(/[$.]/g, "\\$&").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
    const hit = verb === method && new RegExp(`^${pattern}$`, "i").exec(path);
    if (!hit) continue;
    const params = Object.entries(hit.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    return { template, route, params: Object.fromEntries(params) };
  }
  return undefined;
}

/** JSON, a form, or a file's bytes. */
async function bodyOf(request) {
  const bytes = Buffer.concat(await request.toArray());
  const type = request.headers["content-type"] ?? "";
  if (bytes.length === 0) return undefined;
  if (type.startsWith("multipart/")) return new Response(bytes, { headers: { "content-type": type } }).formData();
  return type.includes("json") ? JSON.parse(bytes) : bytes;
}

const isEmpty = (body) => body?.constructor === Object && Object.keys(body).length === 0;

/** A route that serves or takes a file, which no API description covers. */
export const forFiles = (handle) => ({ isUndescribed: true, handle });

export async function standIn(service) {
  const hub = new Hub();
  const self = { hub, requests: [], misfits: [], faults: [], denied: [] };
  const server = http.createServer((request, response) => void serve(request, response));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  self.url = `http://127.0.0.1:${server.address().port}`;
  const routes = service.routes(hub, self.url);
  hub.linkTo = (id, name) => service.linkTo(self.url, id, name);

  async function answer(request, url, body, headers) {
    if (request.headers.authorization !== service.authorization) {
      if (!service.asStranger) throw new Refusal(service.badToken ?? 401, "Bad credentials");
      return service.asStranger(headers);
    }
    // What the token has no right to. That is checked before the request's fields are.
    if (self.denied.some((pattern) => pattern.test(`${request.method} ${url.pathname} ${body?.query ?? ""}`)))
      throw new Refusal(403, "Resource not accessible by this token");
    const path = hub.owner === "team" ? url.pathname : service.afterTransfer(request.method, url, hub.owner);
    const hit = match(
      routes,
      request.method,
      path.startsWith(service.prefix) ? path.slice(service.prefix.length) : path,
    );
    if (!hit) self.misfits.push(`no such route: ${request.method} ${url.pathname}`);
    const { template, route, params } = found(hit);
    if (isEmpty(body)) throw new Refusal(service.badRequest ?? 400, "A field is missing");
    const query = Object.fromEntries(url.searchParams);
    function page(list) {
      const number = Number(query.page ?? 1);
      const next = new URL(url);
      next.searchParams.set("page", number + 1);
      if (list.length > number * PAGE) headers.link = `<${next}>; rel="next"`;
      return list.slice((number - 1) * PAGE, number * PAGE);
    }
    const reply = await (route.handle ?? route)({ ...params, query, body, page, size: PAGE });
    const exchange = { method: request.method, template, route, query, body, reply };
    if (!route.isUndescribed)
      self.misfits.push(...service.misfits(exchange).map((what) => `${request.method} ${template}: ${what}`));
    return reply;
  }

  async function serve(request, response) {
    const url = new URL(request.url, self.url);
    const body = await bodyOf(request);
    const seen = { method: request.method, path: url.pathname };
    self.requests.push(seen);
    const index = isEmpty(body)
      ? -1
      : self.faults.findIndex(({ on = /./ }) =>
          on.test(`${request.method} ${url.pathname} ${body?.query ?? ""}`.trim()),
        );
    const [fault = {}] = index === -1 ? [] : self.faults.splice(index, 1);

    const headers = { "content-type": "application/json" };
    let status = fault.status;
    let text = fault.text ?? "";
    if (fault.status === undefined || fault.takesEffect) {
      try {
        const reply = await answer(request, url, body, headers);
        text = typeof reply === "string" || Buffer.isBuffer(reply) ? reply : (JSON.stringify(reply) ?? "");
        status ??= reply === undefined ? 204 : 200;
      } catch (error) {
        if (!(error instanceof Refusal)) self.misfits.push(error.stack);
        Object.assign(headers, error.headers);
        [status, text] = [
          service.errorStatus ?? error.status ?? 418,
          JSON.stringify(service.error(error.message, error.status)),
        ];
      }
    }
    if (fault.hang) return;
    if (fault.drop) return void response.destroy();
    if (request.method === "GET" && status === 200) headers.etag = `"${createHash("sha1").update(text).digest("hex")}"`;
    seen.status = headers.etag !== undefined && request.headers["if-none-match"] === headers.etag ? 304 : status;
    response.writeHead(seen.status, { ...headers, ...fault.headers }).end(seen.status === 304 ? "" : text);
  }

  self.stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return Object.assign(self, { name: service.name, reference: (number) => String(number) }, service.settings(self.url));
}
