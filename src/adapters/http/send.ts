// One request, with the retries and the waits that every service's documentation asks for.
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { type Dispatcher, EnvHttpProxyAgent, fetch, type Headers, type Response } from "undici";
import type { Patience } from "../../ports/hosting.ts";
import type { Env } from "../../system/env.ts";
import { errorText } from "../../system/errors.ts";
import { decode } from "../../system/text.ts";

interface Request {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer;
  /** The most bytes that the reply may have. */
  limit?: number;
  /** Sending it twice does no harm. Any other is sent again only when it is known to have been turned away. */
  repeatable: boolean;
  /** Of a long reply, keep the end. */
  isLog?: boolean;
  timeout: number;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  /** Only for a request that has a `limit`. */
  bytes?: Buffer;
}

/** A failure that may pass by itself. */
export class Setback extends Error {
  constructor(
    message: string,
    readonly reply?: Reply,
    /** The milliseconds that a rate limit asks for. */
    readonly wait?: number,
  ) {
    super(message);
  }
}

const RETRIES = 4;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 307, 308];
const MAX_REPLY = 64 * 1024 * 1024;
const MAX_LOG = 2 * 1024 * 1024;
/** GitHub asks for a minute where it names no time. */
const UNNAMED_WAIT = 60_000;

function rateLimitWait({ status, headers, text }: Reply): number | undefined {
  const after = headers.get("retry-after");
  const spent = (headers.get("x-ratelimit-remaining") ?? headers.get("ratelimit-remaining")) === "0";
  // GitHub says 403 as well, and its GraphQL API says 200. Linear says 400.
  const isLimit =
    status === 429 ||
    (status === 400 && /"code":\s*"RATELIMITED"/.test(text)) ||
    (status === 403 && (after !== null || spent || /rate limit/i.test(text))) ||
    (status === 200 && spent && /"type":\s*"RATE_LIMIT/.test(text));
  if (!isLimit) return undefined;
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const reset = spent ? (headers.get("x-ratelimit-reset") ?? headers.get("ratelimit-reset")) : null;
  const ofLinear = headers.get("x-ratelimit-requests-remaining") === "0" && headers.get("x-ratelimit-requests-reset");
  const moment =
    after === null ? Number(ofLinear) || Number(reset) * 1000 || Date.parse(reset ?? "") : now + Number(after) * 1000;
  return Math.max(0, (moment || Date.parse(after ?? "") || now + UNNAMED_WAIT) - now);
}

async function bytesOf({ body }: Response, isLog: boolean, limit = MAX_REPLY): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    while (isLog && size > MAX_LOG) size -= chunks.shift()?.length ?? size;
    if (size > limit) throw new Error(`the reply is larger than ${Math.round(limit / 1024 / 1024)} MB`);
  }
  return Buffer.concat(chunks);
}

const dispatchers = new WeakMap<Env, Dispatcher>();

function dispatcherFor(env: Env): Dispatcher {
  const made =
    dispatchers.get(env) ??
    new EnvHttpProxyAgent({
      httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
      httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
      noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    });
  dispatchers.set(env, made);
  return made;
}

async function attempt(request: Request, env: Env, signal: AbortSignal | undefined): Promise<Reply> {
  const { method, url, headers, body, timeout, isLog = false } = request;
  const limit = AbortSignal.timeout(timeout);
  let reply: Reply;
  try {
    const response = await fetch(url, {
      method,
      headers,
      body,
      dispatcher: dispatcherFor(env),
      // After a 301, fetch would turn a write into a read that seems to have worked.
      redirect: method === "GET" ? "follow" : "manual",
      signal: signal ? AbortSignal.any([signal, limit]) : limit,
    });
    const bytes = await bytesOf(response, isLog, request.limit);
    reply = { status: response.status, headers: response.headers, text: decode(bytes) };
    if (request.limit !== undefined) reply.bytes = bytes;
  } catch (error) {
    signal?.throwIfAborted();
    throw new Setback(limit.aborted ? `no reply in ${timeout / 1000}s` : errorText((error as Error).cause ?? error));
  }
  const wait = rateLimitWait(reply);
  if (wait !== undefined) throw new Setback(`its rate limit resets in ${Math.ceil(wait / 1000)}s`, reply, wait);
  if (reply.status >= 500 || reply.status === 408) throw new Setback(`HTTP ${reply.status}`, reply);
  if (reply.status === 200 && reply.text === "" && !isLog) throw new Setback("the reply was empty");
  return reply;
}

/** A repository that was renamed or transferred redirects. The same write goes there, but never to another host. */
async function attemptWhereMoved(request: Request, env: Env, signal: AbortSignal | undefined): Promise<Reply> {
  for (let url = request.url, count = 0; ; count += 1) {
    const reply = await attempt({ ...request, url }, env, signal);
    const location = REDIRECTS.includes(reply.status) ? reply.headers.get("location") : null;
    const next = location === null ? null : URL.parse(location, url.href);
    if (next?.origin !== url.origin || count === MAX_REDIRECTS) return reply;
    url = next;
  }
}

/** Throws a Setback once its patience is spent. */
export function send(request: Request, env: Env, { signal, wait, pause = 500 }: Patience): Promise<Reply> {
  const end = Date.now() + wait;
  return pRetry(() => attemptWhereMoved(request, env, signal), {
    retries: RETRIES,
    minTimeout: pause,
    signal,
    async shouldRetry({ error }) {
      if (!(error instanceof Setback) || Date.now() + (error.wait ?? 0) >= end) return false;
      if (error.wait === undefined) return request.repeatable;
      await sleep(error.wait, undefined, { signal });
      return true;
    },
  });
}
