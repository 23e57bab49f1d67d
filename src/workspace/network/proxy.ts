// The one way out of a closed network: an HTTP proxy, outside the sandbox, that serves one job.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import type { Duplex } from "node:stream";
import { errorText } from "../../system/errors.ts";
import { endpointOf } from "../../system/hosts.ts";
import { type Route, routeTo, type Upstream } from "./route.ts";
import { splice } from "./splice.ts";

export interface ProxyPlan {
  listen: { path: string } | { host: string; port: number };
  allow: string[];
  upstream: Upstream;
  /** Gets a line for each refusal: the entry that would allow it, and the host that was asked for. */
  refusals: string;
}

type Open = Exclude<Route, { kind: "refused" }>;
const MOST_REFUSALS = 100;

class Refused extends Error {}

/** Its 403 must not pass for the host's own, so the text says who refused. */
const statusOf = (error: unknown): [number, string] =>
  error instanceof Refused ? [403, error.message] : [502, `gantry's proxy could not connect: ${errorText(error)}`];

function dial(addresses: readonly string[], port: number): net.Socket {
  const found = addresses.map((address) => ({ address, family: net.isIP(address) }));
  const lookup: net.LookupFunction = (_name, _options, done) => setImmediate(done, null, found);
  return net.connect({ host: "checked", port, lookup, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
}

async function askUpstream(proxy: URL, options: http.RequestOptions): Promise<http.ClientRequest> {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const client = proxy.protocol === "https:" ? await import("node:https") : http;
  const request = client.request(proxy.origin, { ...options, agent: false });
  if (proxy.username) request.setHeader("proxy-authorization", `Basic ${login}`);
  return request;
}

async function tunnel(route: Open, authority: string, port: number): Promise<Duplex> {
  if (route.kind === "direct") {
    const socket = dial(route.addresses, port);
    await once(socket, "connect");
    return socket;
  }
  const request = await askUpstream(route.proxy, { method: "CONNECT", path: authority, headers: { host: authority } });
  const [reply, socket, head] = (await once(request.end(), "connect")) as [http.IncomingMessage, Duplex, Buffer];
  if (reply.statusCode !== 200) {
    socket.destroy();
    throw new Error(`${route.proxy.host} answered ${reply.statusCode}`);
  }
  socket.unshift(head);
  return socket;
}

/** Returns the way to end it, with every connection. */
export async function serveProxy(plan: ProxyPlan): Promise<() => void> {
  const noted = new Set<string>();
  async function admit(url: URL, isTunnel: boolean): Promise<[Open, number]> {
    const target = { host: endpointOf(url.hostname).host, port: Number(url.port || 80) };
    const route = await routeTo(plan, target, isTunnel && target.port !== 80);
    if (route.kind !== "refused") return [route, target.port];
    const line = `${route.needs} ${target.host}\n`;
    if (!noted.has(line) && noted.size < MOST_REFUSALS) {
      noted.add(line);
      fs.appendFileSync(plan.refusals, line);
    }
    throw new Refused(`gantry's sandbox refused ${url.host}`);
  }

  async function connect({ url = "" }: http.IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const address = new URL(`http://${url}`);
    const [route, port] = await admit(address, true);
    const server = await tunnel(route, `${address.hostname}:${port}`, port);
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    client.unshift(head);
    splice(client, server);
  }

  async function forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "");
    const isSecure = url.protocol === "https:";
    const [route, port] = await admit(isSecure ? new URL(`http://${url.hostname}:${url.port || 443}`) : url, isSecure);
    const own = Object.entries(request.headers).filter(([name]) => !name.startsWith("proxy-"));
    const options = { method: request.method, headers: { ...Object.fromEntries(own), host: url.host } };
    let onward: http.ClientRequest;
    if (route.kind === "upstream") onward = await askUpstream(route.proxy, { ...options, path: url.href });
    else {
      const plain = await tunnel(route, url.host, port);
      // Some clients, such as older axios, leave TLS to their proxy.
      const socket = isSecure ? (await import("node:tls")).connect({ socket: plain, servername: url.hostname }) : plain;
      onward = http.request({ ...options, path: url.pathname + url.search, createConnection: () => socket });
    }
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => undefined));
    const [reply] = (await once(onward, "response")) as [http.IncomingMessage];
    response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
    reply.on("error", () => response.destroy()).pipe(response);
  }

  const clients = new Set<net.Socket>();
  const server = http
    .createServer({ requestTimeout: 0 }, (request, response) => {
      forward(request, response).catch((error: unknown) => {
        const [status, text] = statusOf(error);
        if (response.headersSent) response.destroy();
        else response.writeHead(status).end(`${text}\n`);
      });
    })
    .on("connect", (request, client, head) => {
      connect(request, client, head).catch((error: unknown) => {
        client.end(`HTTP/1.1 ${statusOf(error).join(" ").replace(/\s+/g, " ")}\r\ncontent-length: 0\r\n\r\n`);
      });
    })
    .on("connection", (client) => {
      clients.add(client.on("error", () => undefined).on("close", () => clients.delete(client)));
    });
  await once(server.listen(plan.listen), "listening");
  return () => {
    server.close();
    for (const client of clients) client.destroy();
  };
}
