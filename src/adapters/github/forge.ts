import * as z from "zod";
import { type Forge, PROOF_STATUS, type ProofStatus, type Pull } from "../../ports/forge.ts";
import { type Patience, ServiceError, type Site } from "../../ports/hosting.ts";
import { clip } from "../../system/text.ts";
import { withHiddenMark } from "../hosting/marks.ts";
import { mayOpenPulls, maySetStatus } from "../hosting/rights.ts";
import { listOf, text } from "../http/shapes.ts";
import { checksOf } from "./checks.ts";
import { connect, type GitHub } from "./client.ts";
import { type IssueHost, issueThread } from "./issue-thread.ts";
import { workflowsLeaveOut, workflowsRunOnEdit } from "./path-filters.ts";
import { requiredOn } from "./required.ts";
import { remarksOf } from "./reviews.ts";

/** Null for a fork that has been deleted. */
const repo = z.object({ full_name: z.string() }).nullish();

export const pullFields = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: text,
  state: z.string(),
  draft: z.boolean().default(false),
  merged_at: text,
  head: z.object({ sha: z.string(), ref: z.string(), repo }),
  base: z.object({ ref: z.string(), repo }),
});

export function toPull(found: z.output<typeof pullFields>, needsBase: boolean): Pull {
  const { number, html_url: url, title, body, draft, head, base } = found;
  const state = found.merged_at ? "merged" : found.state === "open" ? "open" : "closed";
  const branches = { head: head.sha, branch: head.ref, baseBranch: base.ref, ref: `refs/pull/${number}/head` };
  const isFork = !head.repo || head.repo.full_name !== base.repo?.full_name;
  return { number, url, title, body, state, draft, needsBase, isFork, ...branches };
}

export async function accessTo({ api, place, me }: IssueHost): ReturnType<Forge["access"]> {
  const repository = z.object({ permissions: z.object({ push: z.boolean() }).optional() });
  return { user: await me(), canPush: (await api.get(`/repos/${place.repo}`, repository)).permissions?.push };
}

/** What the repository with the branches is called today. A path with its old name redirects, but a PR's `head` does not. */
export async function sourceRepo({ api, place }: Pick<GitHub, "api" | "place">): Promise<string> {
  const path = `/repos/${place.fork ?? place.repo}`;
  return (await api.remember(path, () => api.get(path, z.object({ full_name: z.string() })))).full_name;
}

export const headIn = (repo: string, branch: string): string => `${repo.split("/")[0] ?? ""}:${branch}`;

export async function postStatus(
  { api, place }: IssueHost,
  pull: Pull,
  commit: string,
  status: ProofStatus,
): Promise<true> {
  const state = { passed: "success", pending: "pending", failed: "failure" }[status.state];
  const body = { state, context: PROOF_STATUS, description: clip(status.summary, 140), target_url: pull.url };
  await api.write("POST", `/repos/${place.repo}/statuses/${commit}`, body, { repeatable: true });
  return true;
}

const pull = pullFields
  .extend({ mergeable_state: text })
  .transform((found) => toPull(found, ["dirty", "behind"].includes(found.mergeable_state)));

const WORKFLOWS = ".github/workflows/*.{yml,yaml}";

// The REST API cannot change whether a PR is a draft.
const draftMutation = (name: string): string =>
  `mutation($id: ID!) { ${name}(input: { pullRequestId: $id }) { pullRequest { isDraft } } }`;

export function githubForge(site: Site, patience: Patience): Forge {
  const github = connect(site, patience);
  const { api, place } = github;
  const pulls = `/repos/${place.repo}/pulls`;
  return {
    bodyLimit: 65_536,
    async access() {
      const { user, canPush } = await accessTo(github);
      // For an app's token, the repository's `permissions` are all false, whatever it may do.
      return { user, canPush: (await github.user()) === undefined ? undefined : canPush };
    },
    rights: (commit) => [
      mayOpenPulls(() => api.tryPost(pulls)),
      maySetStatus(async () => commit && api.tryPost(`/repos/${place.repo}/statuses/${commit}`)),
      {
        to: "read other apps' checks, as no fine-grained token may",
        otherwise: "gantry reads the jobs of GitHub Actions and the commit statuses",
        attempt: async () => commit && api.get(`/repos/${place.repo}/commits/${commit}/check-runs`, z.unknown()),
      },
    ],
    async findPull(branch) {
      const head = headIn(await sourceRepo(github), branch);
      return (await api.list(pulls, listOf(pull), { head, state: "open" }))[0];
    },
    pull: (number) => api.get(`${pulls}/${number}`, pull),

    async openPull({ branch, baseBranch, title, body }) {
      const source = await sourceRepo(github);
      // A fork in the same organisation cannot be told by its owner.
      const head = { head: headIn(source, branch), head_repo: place.fork && source };
      const fields = { ...head, base: baseBranch, title: clip(title, 256), body };
      try {
        return await api.post(pulls, { ...fields, draft: true }, pull);
      } catch (error) {
        if (!(error instanceof ServiceError && /draft pull requests are not supported/i.test(error.why ?? "")))
          throw error;
        return api.post(pulls, fields, pull);
      }
    },

    editPull: ({ number }, { title, body, baseBranch }) =>
      api.write("PATCH", `${pulls}/${number}`, { title: title && clip(title, 256), body, base: baseBranch }),

    // The endpoint that `gh --attach` uses. It is not documented, and Enterprise Server lacks it.
    async attach(_pull, { name, type, bytes }) {
      const { id } = await api.get(`/repos/${place.repo}`, z.object({ id: z.number() }));
      const options = { type: "application/octet-stream", query: { name, content_type: type, repository_id: id } };
      return (
        await api.post(`${github.uploads}/user-attachments/assets`, bytes, z.object({ url: z.string() }), options)
      ).url;
    },

    async setDraft({ number }, draft) {
      const { node_id: id } = await api.get(`${pulls}/${number}`, z.object({ node_id: z.string() }));
      const mutation = draftMutation(draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview");
      await github.graphql(mutation, { id }, z.object({}));
    },

    thread: (number) => issueThread(github, place.repo, number),
    remarks: (number) => remarksOf(github, number),
    reply: (number, discussion, mark, markdown) =>
      api.write("POST", `${pulls}/${number}/comments/${Number(discussion)}/replies`, {
        body: withHiddenMark(markdown, mark),
      }),
    checks: (commit, of) => checksOf(github, commit, of),
    requiredChecks: (branch) => requiredOn(github, branch),
    runsOnEdit: (...args) => workflowsRunOnEdit(WORKFLOWS, ...args),
    setStatus: (...args) => postStatus(github, ...args),
    leavesOut: (...args) => workflowsLeaveOut(WORKFLOWS, ...args),
  };
}
