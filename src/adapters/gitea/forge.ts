import * as z from "zod";
import type { Check, Forge, Pull, Remark } from "../../ports/forge.ts";
import type { Patience, Site } from "../../ports/hosting.ts";
import { clip, sameWord } from "../../system/text.ts";
import { accessTo, headIn, postStatus, pullFields, sourceRepo, toPull } from "../github/forge.ts";
import { comment, issueThread, toComment } from "../github/issue-thread.ts";
import { workflowsLeaveOut, workflowsRunOnEdit } from "../github/path-filters.ts";
import { review, reviewRemarks } from "../github/reviews.ts";
import { inPath } from "../hosting/address.ts";
import { newestBy, stateFrom } from "../hosting/checks.ts";
import { mayOpenPulls } from "../hosting/rights.ts";
import { unless } from "../http/api.ts";
import { listOf, text, under } from "../http/shapes.ts";
import { connect, type Gitea } from "./client.ts";

/** A draft is a title with this prefix. */
const DRAFT = /^\s*(?:(?:WIP:|\[WIP\])\s*)+/i;

const pullReply = pullFields.extend({
  mergeable: z.boolean(),
  head: z.object({
    sha: z.string(),
    label: z.string(),
    ref: z.string(),
    repo: z.object({ full_name: z.string() }).nullable(),
  }),
});

function pullOf(found: z.output<typeof pullReply>): Pull {
  const draft = DRAFT.test(found.title);
  // A draft never reads as mergeable.
  const needsBase = !draft && found.state === "open" && !found.mergeable;
  return { ...toPull({ ...found, draft, title: found.title.replace(DRAFT, "") }, needsBase), mayBeChecking: true };
}

const STATES: Record<string, Check["state"]> = {
  success: "passed",
  skipped: "skipped",
  warning: "failed",
  failure: "failed",
  error: "failed",
};
// Gitea Actions reports these only in a status's description.
const DESCRIBED: Record<string, Check["state"]> = { "Has been cancelled": "cancelled", "Has been skipped": "skipped" };
const status = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: text,
  target_url: text,
});
const job = z.object({ id: z.number(), html_url: text });

async function checksOf({ api, place }: Gitea, commit: string): Promise<Check[]> {
  const repo = `/repos/${place.repo}`;
  const logOf = async (url: string): Promise<string> => {
    const runs = await api
      .get(`${repo}/actions/runs`, under("workflow_runs", job), { head_sha: commit })
      .catch(unless(404));
    const run = runs?.find(({ html_url }) => url.includes(`${new URL(html_url).pathname}/jobs/`));
    const jobs = run && (await api.get(`${repo}/actions/runs/${run.id}/jobs`, under("jobs", job)));
    const found = jobs?.find(({ html_url }) => html_url.endsWith(url));
    return found ? api.log(`${repo}/actions/jobs/${found.id}/logs`) : "";
  };
  const statuses = await api.list(`${repo}/commits/${commit}/statuses`, listOf(status), { sort: "highestindex" });
  return newestBy(statuses, ({ context }) => context).map(({ id, context, status, description, target_url: url }) => {
    const isAction = /\/actions\/runs\/\d+\/jobs\/\d+$/.test(url);
    return {
      id: String(id),
      name: context,
      url: URL.parse(url, place.url)?.href,
      summary: description,
      state:
        isAction && Object.hasOwn(DESCRIBED, description)
          ? stateFrom(DESCRIBED, description)
          : stateFrom(STATES, status),
      log: isAction ? () => logOf(url) : undefined,
    };
  });
}

const WORKFLOWS = ".{gitea,forgejo,github}/workflows/*.{yml,yaml}";

async function requiredIn({ api, place }: Gitea, branch: string): Promise<string[]> {
  const protection = z.object({ enable_status_check: z.boolean(), status_check_contexts: listOf(z.string()) });
  const found = await api.get(`/repos/${place.repo}/branches/${inPath(branch)}`, protection).catch(unless(403, 404));
  const patterns = found?.enable_status_check ? found.status_check_contexts : [];
  // They are globs. With one that gantry cannot match, it names none, so that every check counts.
  return patterns.some((pattern) => /[?[{\\]/.test(pattern)) ? [] : patterns;
}

const inline = comment.extend({ path: z.string(), position: z.number(), resolver: z.unknown().optional() });

async function remarksOf({ api, place, me }: Gitea, number: number): Promise<Remark[]> {
  const path = `/repos/${place.repo}/pulls/${number}/reviews`;
  const self = await me();
  const reviews = await api.list(path, listOf(review.extend({ comments_count: z.number() })), { limit: undefined });
  const comments: z.output<typeof inline>[] = [];
  for (const { id, state, comments_count } of reviews)
    if (state !== "PENDING" && comments_count > 0)
      comments.push(...(await api.get(`${path}/${id}/comments`, listOf(inline))));
  // A discussion is the comments on one line, and only its first says that it is resolved.
  const open = comments.filter(
    ({ path, position }) => !comments.some((each) => each.resolver && each.path === path && each.position === position),
  );
  return [
    ...reviewRemarks(reviews, self),
    ...open.map((each) => ({ ...toComment(each, self, "line-"), file: each.path, line: each.position || undefined })),
  ];
}

export function giteaForge(site: Site, patience: Patience): Forge {
  const gitea = connect(site, patience);
  const { api, place } = gitea;
  const pulls = `/repos/${place.repo}/pulls`;
  const thread: Forge["thread"] = (number) => issueThread(gitea, place.repo, number);
  const titled = (title: string, draft: boolean): string =>
    clip(`${draft ? "WIP: " : ""}${title.replace(DRAFT, "")}`, 255);
  return {
    bodyLimit: 65_536,
    access: () => accessTo(gitea),
    // The same scope covers a commit status.
    rights: () => [mayOpenPulls(() => api.tryPost(pulls))],

    async findPull(branch) {
      const open = await api.list(pulls, listOf(pullReply), { state: "open", sort: "oldest" });
      const source = await sourceRepo(gitea);
      const found = open.find(({ head }) => head.label === branch && sameWord(head.repo?.full_name, source));
      return found && pullOf(found);
    },

    pull: async (number) => pullOf(await api.get(`${pulls}/${number}`, pullReply)),

    async openPull({ branch, baseBranch, title, body }) {
      const head = place.fork === undefined ? branch : headIn(await sourceRepo(gitea), branch);
      return pullOf(await api.post(pulls, { head, base: baseBranch, title: titled(title, true), body }, pullReply));
    },

    editPull: ({ number, draft }, { title, body, baseBranch }) =>
      api.write("PATCH", `${pulls}/${number}`, { title: title && titled(title, draft), body, base: baseBranch }),
    async attach({ number }, picture) {
      const asset = z.object({ browser_download_url: z.string() });
      return (await api.upload(`/repos/${place.repo}/issues/${number}/assets`, "attachment", picture, asset))
        .browser_download_url;
    },
    setDraft: ({ number, title }, draft) => api.write("PATCH", `${pulls}/${number}`, { title: titled(title, draft) }),
    thread,
    remarks: (number) => remarksOf(gitea, number),
    // Its API takes no reply to a review comment.
    reply: (number, _discussion, mark, markdown) => thread(number).add(mark, markdown),
    checks: (commit) => checksOf(gitea, commit),
    requiredChecks: (branch) => requiredIn(gitea, branch),
    runsOnEdit: (...args) => workflowsRunOnEdit(WORKFLOWS, ...args),
    setStatus: (...args) => postStatus(gitea, ...args),
    leavesOut: (...args) => workflowsLeaveOut(WORKFLOWS, ...args),
  };
}
