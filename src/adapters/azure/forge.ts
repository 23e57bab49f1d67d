import * as z from "zod";
import { type Forge, PROOF_STATUS, type Pull, type Remark } from "../../ports/forge.ts";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Comment, Person } from "../../ports/thread.ts";
import { clip } from "../../system/text.ts";
import { inPath } from "../hosting/address.ts";
import { readMark, withHiddenMark } from "../hosting/marks.ts";
import { mayOpenPulls, maySetStatus } from "../hosting/rights.ts";
import { listOf, moment, text, under } from "../http/shapes.ts";
import { checksOf, policiesOf, repository } from "./checks.ts";
import { connect, person, repositoryPath, skipping } from "./client.ts";

const pullRequest = z.object({
  pullRequestId: z.number(),
  title: z.string(),
  description: text,
  status: z.string(),
  mergeStatus: text,
  isDraft: z.boolean().default(false),
  sourceRefName: z.string(),
  targetRefName: z.string(),
  lastMergeSourceCommit: z.object({ commitId: z.string() }).optional(),
  forkSource: z.object({ repository: z.object({ id: z.string() }) }).nullish(),
  reviewers: listOf(z.object({ id: z.string(), vote: z.number() })),
});

const comment = z.object({
  id: z.number(),
  author: person,
  publishedDate: moment,
  content: text,
  commentType: text,
  isDeleted: z.boolean().optional(),
});
const thread = z.object({
  id: z.number(),
  status: text,
  isDeleted: z.boolean().optional(),
  comments: listOf(comment),
  threadContext: z.object({ filePath: text, rightFileStart: z.object({ line: z.number() }).nullish() }).nullish(),
  properties: z.object({ CodeReviewThreadType: z.object({ $value: z.string() }).optional() }).nullish(),
});
type Discussion = z.output<typeof thread>;

function commentsIn({ id: discussion, comments }: Discussion, me: Person): Comment[] {
  return comments
    .filter(({ commentType, isDeleted }) => commentType !== "system" && !isDeleted)
    .map(({ id, author, publishedDate, content }) => ({
      id: `${discussion}-${id}`,
      author,
      at: publishedDate,
      mine: author.id === me.id,
      ...readMark(content),
    }));
}

function remarksIn(discussions: Discussion[], voters: string[], me: Person): Remark[] {
  const votes = discussions.filter(({ properties }) => properties?.CodeReviewThreadType?.$value === "VoteUpdate");
  const requests = voters.flatMap((voter): Remark[] => {
    const vote = votes.findLast(({ comments }) => comments[0]?.author.id === voter);
    const said = vote?.comments[0];
    if (!vote || !said) return [];
    return [
      {
        id: `review-${vote.id}`,
        author: said.author,
        at: said.publishedDate,
        text: "",
        mine: voter === me.id,
        requestsChanges: true,
      },
    ];
  });
  const open = discussions.filter(({ status }) => status === "active" || status === "pending");
  return [
    ...requests,
    ...open.flatMap((each) =>
      commentsIn(each, me).map((one) => ({
        ...one,
        discussion: String(each.id),
        file: each.threadContext?.filePath.replace(/^\//, ""),
        line: each.threadContext?.rightFileStart?.line,
      })),
    ),
  ];
}

const heads = (branch: string): string => `refs/heads/${branch}`;
const branchOf = (ref: string): string => ref.replace(/^refs\/heads\//, "");

export function azureForge(site: Site, patience: Patience): Forge {
  const azure = connect(site, patience);
  const { api, me, canWrite } = azure;
  const repo = repositoryPath(azure.projectName, azure.name);
  const pathOf = (number: number): string => `${repo}/pullRequests/${number}`;
  const forkId = async (): Promise<string | undefined> =>
    azure.fork === undefined ? undefined : (await api.get(azure.fork, repository)).id;
  const discussionsOf = async (number: number): Promise<Discussion[]> =>
    (await api.get(`${pathOf(number)}/threads`, under("value", thread))).filter(({ isDeleted }) => !isDeleted);

  function toPull(found: z.output<typeof pullRequest>): Pull {
    const { pullRequestId: number, title, description: body, isDraft: draft, sourceRefName, status } = found;
    return {
      number,
      title,
      body,
      draft,
      branch: branchOf(sourceRefName),
      baseBranch: branchOf(found.targetRefName),
      url: `${azure.url}${azure.project}/_git/${inPath(azure.name)}/pullrequest/${number}`,
      state: status === "completed" ? "merged" : status === "abandoned" ? "closed" : "open",
      head: found.lastMergeSourceCommit?.commitId ?? "",
      isFork: Boolean(found.forkSource),
      ref: found.forkSource ? `refs/pull/${number}/source` : sourceRefName,
      needsBase: found.mergeStatus === "conflicts",
    };
  }
  const pull = async (number: number): Promise<Pull> => toPull(await api.get(pathOf(number), pullRequest));

  return {
    bodyLimit: 4000,
    pull,

    async access() {
      await api.get(repo, repository);
      return { user: (await me()).name, canPush: undefined };
    },

    rights: () => [
      mayOpenPulls(() => api.tryPost(`${repo}/pullRequests`)),
      maySetStatus(() => api.tryPost(`${repo}/commits/${"0".repeat(40)}/statuses`)),
      {
        to: "read builds",
        otherwise: "the developer gets no log of a build that fails",
        attempt: () => api.get(`${azure.project}/_apis/build/builds`, z.unknown(), { $top: 1 }),
      },
    ],

    async findPull(branch) {
      const query = { "searchCriteria.sourceRefName": heads(branch), "searchCriteria.status": "active" };
      const fork = await forkId();
      const found = (await skipping(api, `${repo}/pullRequests`, pullRequest, query)).find(
        (each) => each.forkSource?.repository.id === fork,
      );
      // The list cuts a description off at 400 characters.
      return found && pull(found.pullRequestId);
    },

    async openPull({ branch, baseBranch, title, body, issue }) {
      const fork = await forkId();
      const fields = {
        sourceRefName: heads(branch),
        targetRefName: heads(baseBranch),
        title: clip(title, 400),
        description: body,
        isDraft: true,
        forkSource: fork === undefined ? undefined : { repository: { id: fork } },
        workItemRefs: issue === undefined ? undefined : [{ id: issue }],
      };
      return toPull(await api.post(`${repo}/pullRequests`, fields, pullRequest));
    },

    editPull: ({ number }, { title, body, baseBranch }) =>
      api.write("PATCH", pathOf(number), {
        title: title && clip(title, 400),
        description: body,
        targetRefName: baseBranch && heads(baseBranch),
      }),
    async attach({ number }, { name, bytes }) {
      const path = `${pathOf(number)}/attachments`;
      const attachment = z.object({ displayName: text, url: z.string() });
      // It refuses a name that the PR has already. A picture's name comes from its content.
      const known = (await api.get(path, under("value", attachment))).find(({ displayName }) => displayName === name);
      const options = { type: "application/octet-stream" };
      return (known ?? (await api.post(`${path}/${encodeURIComponent(name)}`, bytes, attachment, options))).url;
    },
    setDraft: ({ number }, isDraft) => api.write("PATCH", pathOf(number), { isDraft }),

    thread: (number) => ({
      canWrite,
      async list() {
        const self = await me();
        const general = (await discussionsOf(number)).filter(({ threadContext }) => !threadContext);
        return general.flatMap((each) => commentsIn(each, self)).sort((one, other) => one.at - other.at);
      },
      // With no status, a thread does not hold up a policy that wants all comments resolved.
      add: (mark, markdown) =>
        api.write("POST", `${pathOf(number)}/threads`, {
          comments: [{ content: withHiddenMark(markdown, mark), commentType: "text" }],
        }),
      edit: ({ id }, mark, markdown) =>
        api.write("PATCH", `${pathOf(number)}/threads/${id.replace("-", "/comments/")}`, {
          content: withHiddenMark(markdown, mark),
        }),
    }),

    async remarks(number) {
      // "Waiting for author" and "Rejected" are the negative votes.
      const voters = (await api.get(pathOf(number), pullRequest)).reviewers
        .filter(({ vote }) => vote < 0)
        .map(({ id }) => id);
      return remarksIn(await discussionsOf(number), voters, await me());
    },

    reply: (number, discussion, mark, markdown) =>
      api.write("POST", `${pathOf(number)}/threads/${Number(discussion)}/comments`, {
        content: withHiddenMark(markdown, mark),
        parentCommentId: 1,
        commentType: "text",
      }),
    checks: (commit, of) => checksOf(azure, commit, of),
    // Each policy that must pass is among the checks from the start.
    requiredChecks: () => Promise.resolve([]),
    runsOnEdit: () => Promise.resolve(false),

    async setStatus({ number, url }, commit, { state, summary }) {
      const [genre, name] = PROOF_STATUS.split("/");
      const status = {
        context: { genre, name },
        state: state === "passed" ? "succeeded" : state,
        description: summary,
        targetUrl: url,
      };
      // A branch policy reads the PR's statuses, and not the commit's.
      for (const path of [pathOf(number), `${azure.fork ?? repo}/commits/${commit}`])
        await api.write("POST", `${path}/statuses`, status, { repeatable: true });
      return true;
    },

    async leavesOut(of) {
      const policies = await policiesOf(azure, of);
      return policies.length > 0 && policies.every(({ status }) => status === "notApplicable");
    },
  };
}
