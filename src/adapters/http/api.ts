// A service's JSON API: login, conditional requests, pages, and errors in words.
import Link from "http-link-header";
import * as z from "zod";
import type { Upload } from "../../ports/forge.ts";
import { type Patience, ServiceError, type Site } from "../../ports/hosting.ts";
import { parseJson } from "../../system/fenced.ts";
import { oneLine } from "../../system/text.ts";
import { milliseconds } from "../../system/time.ts";
import { type Reply, send, Setback } from "./send.ts";

interface Service {
  name: string;
  root: string;
  /** The Authorization header, if a token can be found. */
  login: () => Promise<string | undefined>;
  /** How to give gantry a token that has the rights it needs. */
  loginFix: string;
  headers?: Record<string, string>;
  /** Sent with every request. */
  query?: Query;
  /** Asks for the largest page. */
  pageSize?: Query;
  /** The status that a reply stands for, where the service sends another. */
  statusOf?: (reply: Reply) => number | undefined;
  /** Another path to try, for a service that answers a write to a repository's old name with 405. */
  pathAfterMove?: (api: Api, path: string) => Promise<string | undefined>;
}

export type Query = Record<string, string | number | boolean | undefined>;

interface Options {
  query?: Query;
  body?: unknown;
  type?: string;
  repeatable?: boolean;
  isLog?: boolean;
  limit?: number;
}

/** What one process keeps of a service between calls. */
interface Session {
  login?: Promise<string | undefined>;
  replies: Map<string, Reply>;
  facts: Map<string, { value: Promise<unknown>; until: number }>;
}

const sessions = new WeakMap<Site["env"], Map<string, Session>>();
const MAX_PAGES = 100;
const KEPT_REPLIES = 1000;
const FACT_LIFE = 5 * 60_000;

/** The sentences of an error body, wherever a service puts them. */
function complaints(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  const noise = /url$|^(status|\$id|type\w*|resource|errorCode|eventId|innerException|path|locations|extensions|data)$/;
  return Object.entries(value).flatMap(([key, item]) => (noise.test(key) ? [] : complaints(item)));
}

/** For `.catch`: these statuses are an answer. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ServiceError && !error.passing && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  };
}

export class Api {
  readonly #session: Session;

  constructor(
    private readonly service: Service,
    private readonly site: Site,
    private readonly patience: Patience,
  ) {
    const all = sessions.get(site.env) ?? new Map<string, Session>();
    this.#session = all.get(service.root) ?? { replies: new Map(), facts: new Map() };
    sessions.set(site.env, all.set(service.root, this.#session));
  }

  /** Asks once in five minutes, for facts such as who has write access. */
  remember<T>(key: string, ask: () => Promise<T>): Promise<T> {
    const { facts } = this.#session;
    const known = facts.get(key);
    if (known && known.until > Date.now()) return known.value as Promise<T>;
    // Kept only once it has arrived: another run must not inherit this one's failure or abort.
    return ask().then((value) => {
      facts.set(key, { value: Promise.resolve(value), until: Date.now() + FACT_LIFE });
      return value;
    });
  }

  async get<T>(path: string, schema: z.ZodType<T>, query?: Query): Promise<T> {
    return this.#parse(path, await this.#request("GET", path, { query }), schema);
  }

  /** Every page. `schema` reads one page's entries. */
  async list<T>(path: string, schema: z.ZodType<T[]>, query?: Query): Promise<T[]> {
    const all: T[] = [];
    let next: Query | undefined = { ...this.service.pageSize, ...query };
    for (let count = 0; next; count += 1) {
      if (count === MAX_PAGES) throw this.#error(path, `it has more than ${MAX_PAGES} pages`);
      const reply = await this.#request("GET", path, { query: next });
      all.push(...this.#parse(path, reply, schema));
      next = nextPage(reply, next);
    }
    return all;
  }

  async log(path: string): Promise<string> {
    return (await this.#request("GET", path, { isLog: true })).text;
  }

  /** The token is sent, so `path` must be the service's own. A redirect to another host loses it. */
  async download(path: string, limit: number): Promise<Buffer | undefined> {
    return (await this.#request("GET", path, { limit, repeatable: false })).bytes;
  }

  /** Posts a file as one field of a form. */
  async upload<T>(path: string, field: string, { name, type, bytes }: Upload, schema: z.ZodType<T>): Promise<T> {
    const form = new FormData();
    form.set(field, new Blob([bytes], { type }), name);
    const encoded = new Response(form);
    return this.post(path, Buffer.from(await encoded.arrayBuffer()), schema, {
      type: encoded.headers.get("content-type") ?? "",
    });
  }

  async write(method: string, path: string, body?: unknown, options?: Options): Promise<void> {
    await this.#request(method, path, { ...options, body });
  }

  /** Tries the right to post here, with a request that lacks every field. A service checks the right first. */
  async tryPost(path: string, query?: Query): Promise<void> {
    await this.write("POST", path, {}, { query }).catch(unless(400, 404, 422));
  }

  async post<T>(path: string, body: unknown, schema: z.ZodType<T>, options?: Options): Promise<T> {
    return this.#parse(path, await this.#request("POST", path, { ...options, body }), schema);
  }

  async #request(method: string, path: string, options: Options, isSecond = false): Promise<Reply> {
    const { service, site, patience } = this;
    const session = this.#session;
    const authorization = await (session.login ??= service.login());
    if (authorization === undefined) {
      session.login = undefined;
      throw new ServiceError(`there is no token for ${service.name}`, { fix: service.loginFix, status: 401 });
    }
    const url = new URL(/^https?:/.test(path) ? path : service.root + path);
    for (const [name, value] of Object.entries({ ...service.query, ...options.query }))
      if (value !== undefined) url.searchParams.set(name, String(value));
    const kept = method === "GET" ? session.replies.get(url.href) : undefined;
    const body =
      options.body === undefined || Buffer.isBuffer(options.body) ? options.body : JSON.stringify(options.body);
    const headers = {
      accept: options.isLog || options.limit ? "*/*" : "application/json",
      "user-agent": "gantry",
      ...service.headers,
      ...(body !== undefined && { "content-type": options.type ?? "application/json" }),
      ...(kept && { "if-none-match": kept.headers.get("etag") ?? "" }),
      authorization,
    };
    const { repeatable = method !== "POST", isLog, limit } = options;
    const timeout = milliseconds(site.config.forge.timeout);
    const sent = await send(
      { method, url, headers, body, repeatable, isLog, limit, timeout },
      site.env,
      patience,
    ).catch((error: unknown) => {
      throw error instanceof Setback ? this.#error(path, error.message, error.reply, true) : error;
    });
    const reply = { ...sent, status: service.statusOf?.(sent) ?? sent.status };

    if (reply.status === 304 && kept) return kept;
    // Azure DevOps answers a bad token with 203 and its login page.
    if (reply.status === 401 || reply.status === 203) {
      // A token from a CLI's login may have run out while the run was at work.
      session.login = service.login();
      if (!isSecond && (await session.login) !== authorization) return this.#request(method, path, options, true);
      throw this.#error(path, "it does not accept the token", { ...reply, status: 401 });
    }
    const moved = reply.status === 405 ? await service.pathAfterMove?.(this, path) : undefined;
    if (moved !== undefined) return this.#request(method, moved, options, isSecond);
    if (reply.status >= 300) throw this.#error(`${method} ${path}`, `HTTP ${reply.status}`, reply);
    if (method === "GET" && !isLog && !limit) this.#keep(url, reply);
    return reply;
  }

  #keep(url: URL, reply: Reply): void {
    const { replies } = this.#session;
    replies.delete(url.href);
    // A full last page stays the same when another comes after it, so a 304 would hide that one.
    const page = url.searchParams.has("per_page") && !nextPage(reply, {}) ? parseJson(reply.text) : undefined;
    const isFull = Array.isArray(page) && page.length >= Number(url.searchParams.get("per_page"));
    if (reply.headers.has("etag") && !isFull) replies.set(url.href, reply);
    for (const oldest of replies.keys()) if (replies.size <= KEPT_REPLIES || !replies.delete(oldest)) break;
  }

  #parse<T>(path: string, { text }: Reply, schema: z.ZodType<T>): T {
    const value = parseJson(text);
    const parsed = schema.safeParse(value);
    if (parsed.success && value !== undefined) return parsed.data;
    const why =
      parsed.error && value !== undefined
        ? `its reply is unexpected: ${z.prettifyError(parsed.error)}`
        : "its reply is not JSON";
    throw this.#error(path, oneLine(why, 300), undefined, text === "");
  }

  #error(path: string, what: string, reply?: Reply, passing = false): ServiceError {
    const { name, root, loginFix } = this.service;
    const said = oneLine(complaints(parseJson(reply?.text ?? "")).join("; "), 500);
    const status = reply?.status;
    const fix = passing
      ? `wait until ${new URL(root).origin} answers again`
      : status === 401 || status === 403
        ? loginFix
        : status === 404
          ? `check the name, and that the token can see it: ${loginFix}`
          : `mend what ${name} reports, and check that ${root} is its API`;
    return new ServiceError(`${name} ${passing ? "did not answer" : "refused"} ${path}`, {
      status,
      passing,
      fix,
      why: said === "" ? what : `${what}: ${said}`,
    });
  }
}

/** Only the link's query is taken, so that the token goes to no other address. */
function nextPage({ headers }: Reply, query: Query): Query | undefined {
  const [link] = Link.parse(headers.get("link") ?? "").rel("next");
  if (link) return { ...query, ...Object.fromEntries(new URL(link.uri, "http://localhost").searchParams) };
  const continuationToken = headers.get("x-ms-continuationtoken");
  return continuationToken ? { ...query, continuationToken } : undefined;
}
