// Issues and their comments. Gitea copies this part of GitHub's API, so its adapter uses it too.
import * as z from "zod";
import type { Comment, Person, Thread } from "../../ports/thread.ts";
import type { Issue, Tracker } from "../../ports/tracker.ts";
import { UserError } from "../../system/errors.ts";
import type { Address } from "../hosting/address.ts";
import { identifyIssue, issueId, namesOf, splitId } from "../hosting/issue-ids.ts";
import { readMark, withHiddenMark } from "../hosting/marks.ts";
import { mayComment } from "../hosting/rights.ts";
import type { Api } from "../http/api.ts";
import { listOf, moment, text } from "../http/shapes.ts";

export interface IssueHost {
  api: Api;
  place: Address;
  me: () => Promise<string>;
  canWrite: Thread["canWrite"];
}

/** A deleted account is null. */
export const person = z
  .object({ login: z.string() })
  .nullish()
  .transform((user): Person => ({ id: user?.login ?? "ghost", name: user?.login ?? "ghost" }));

export const comment = z.object({ id: z.number(), user: person, created_at: moment, body: text });

export function toComment({ id, user, created_at, body }: z.output<typeof comment>, me: string, kind = ""): Comment {
  return { id: `${kind}${id}`, author: user, at: created_at, mine: user.id === me, ...readMark(body) };
}

export function issueThread({ api, me, canWrite }: IssueHost, repo: string, number: number): Thread {
  const path = `/repos/${repo}/issues/${number}/comments`;
  return {
    canWrite,
    async list() {
      const self = await me();
      return (await api.list(path, listOf(comment))).map((each) => toComment(each, self));
    },
    add: (mark, markdown) => api.write("POST", path, { body: withHiddenMark(markdown, mark) }),
    edit: ({ id }, mark, markdown) =>
      api.write("PATCH", `/repos/${repo}/issues/comments/${id}`, { body: withHiddenMark(markdown, mark) }),
  };
}

export const issue = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: text,
  state: z.string(),
  user: person,
  updated_at: moment,
  labels: listOf(z.object({ name: z.string() })),
  pull_request: z.unknown().optional(),
  /** Only on Gitea, where a file can be attached with no link in the text. */
  assets: z.array(z.object({ name: z.string(), browser_download_url: z.string() })).nullish(),
});

export function issuePath({ place }: IssueHost, id: string): string {
  const { repo, number } = splitId(place, id);
  return `/repos/${repo}/issues/${number}`;
}

export function openIds({ place }: IssueHost, issues: readonly z.output<typeof issue>[]): string[] {
  return issues
    .filter(({ state }) => state === "open")
    .map(({ html_url, number }) => issueId(place, html_url.split("/").slice(-4, -2).join("/"), number));
}

export function issueBasics(
  host: IssueHost,
): Pick<Tracker, "identify" | "rights" | "issue" | "isOpen" | "thread" | "create"> {
  const { api, place } = host;
  return {
    identify: (reference) => identifyIssue(place, reference),
    rights: (id) => (id === undefined ? [] : [mayComment(() => api.tryPost(`${issuePath(host, id)}/comments`))]),
    async issue(id): Promise<Issue> {
      const { html_url, title, body, state, user, labels, pull_request, assets } = await api.get(
        issuePath(host, id),
        issue,
      );
      if (pull_request) {
        throw new UserError(`${html_url} is a pull request, not an issue`, {
          fix: `to prove it, run: gantry verify ${id}`,
        });
      }
      const facts = { url: html_url, title, text: body, open: state === "open", author: user };
      const attachments = assets?.map(({ name, browser_download_url: url }) => ({ name, url }));
      return { ...namesOf(place, id), ...facts, attachments, labels: labels.map(({ name }) => name) };
    },
    isOpen: async (id) => (await api.get(issuePath(host, id), issue)).state === "open",
    thread(id) {
      const { repo, number } = splitId(place, id);
      return issueThread(host, repo, number);
    },
    create: async (title, body) =>
      String((await api.post(`/repos/${place.repo}/issues`, { title, body }, issue)).number),
  };
}
