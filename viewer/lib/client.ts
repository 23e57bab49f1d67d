import type { Problem } from "../../src/cli/view/api.ts";

const KEY = "gantry-token";
const WANTED = "gantry-wanted";

/** Moves the token out of the address, so that a copied link does not carry it. */
export function adoptToken(): void {
  const token = new URLSearchParams(location.search).get("token");
  if (token === null) return;
  const wanted = localStorage.getItem(WANTED) ?? "";
  localStorage.removeItem(WANTED);
  localStorage.setItem(KEY, token);
  history.replaceState(null, "", `/${location.hash || wanted}`);
}

/** On the page that a link gets after a restart. The new address leads back to that link, here and in its own tab. */
export function awaitToken(): void {
  history.replaceState(null, "", `/${location.hash}`);
  localStorage.setItem(WANTED, location.hash);
  addEventListener("storage", ({ key }) => key === KEY && location.reload());
}

class Refused extends Error {
  constructor(readonly problem: Problem) {
    super(problem.what);
  }
}

export const REACHED = "gantry-reached";

export const UNREACHABLE: Problem = {
  what: "gantry view does not answer",
  fix: "start it again, and open the address that it prints",
};
export const problemOf = (error: unknown): Problem => (error instanceof Refused ? error.problem : UNREACHABLE);

export async function request(path: string, { etag, body }: { etag?: string; body?: unknown } = {}): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    headers: {
      authorization: `Bearer ${localStorage.getItem(KEY) ?? ""}`,
      ...(etag !== undefined && { "if-none-match": etag }),
      ...(body !== undefined && { "content-type": "application/json" }),
    },
    ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
  });
  dispatchEvent(new Event(REACHED));
  if (response.status >= 400) throw new Refused((await response.json()) as Problem);
  return response;
}

export const get = async <T>(path: string): Promise<T> => (await (await request(path)).json()) as T;

export const runApi = (run: string, rest = ""): string => `/runs/${encodeURIComponent(run)}${rest}`;
export const featureApi = (name: string, rest = ""): string => `/features/${encodeURIComponent(name)}${rest}`;
