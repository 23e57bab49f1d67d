import * as z from "zod";
import { type Forge, PROOF_STATUS, type Pull, type Remark } from "../../ports/forge.ts";
import type { Patience, Site } from "../../ports/hosting.ts";
import { clip } from "../../system/text.ts";
import { withHiddenMark } from "../hosting/marks.ts";
import { mayOpenPulls } from "../hosting/rights.ts";
import { unless } from "../http/api.ts";
import { listOf, moment, text } from "../http/shapes.ts";
import { checksOf } from "./checks.ts";
import { connect, type GitLab, note, person, projectPath, threadAt, toComment } from "./client.ts";
import { pipelineLeavesOut } from "./path-filters.ts";
import { setProofStatus } from "./status.ts";

/** A draft is a title with this prefix. */
const DRAFT = /^\s*(?:(?:draft:|\[draft\]|\(draft\))\s*)+/i;

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  title: z.string(),
  description: text,
  state: z.string(),
  draft: z.boolean(),
  sha: text,
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number().optional(),
  detailed_merge_status: text,
});

function toPull(found: z.output<typeof mergeRequest>): Pull {
  const { iid: number, web_url: url, description: body, draft, sha: head } = found;
  return {
    number,
    url,
    body,
    draft,
    head,
    title: found.title.replace(DRAFT, ""),
    branch: found.source_branch,
    baseBranch: found.target_branch,
    isFork: found.source_project_id !== found.target_project_id,
    ref: `refs/merge-requests/${number}/head`,
    state: found.state === "merged" || found.state === "closed" ? found.state : "open",
    needsBase: ["conflict", "need_rebase"].includes(found.detailed_merge_status),
  };
}

const position = z.object({ new_path: text, new_line: z.number().nullish() });
const discussion = z.object({
  id: z.string(),
  notes: listOf(
    note.extend({ resolvable: z.boolean(), resolved: z.boolean().nullish(), position: position.nullish() }),
  ),
});
const reviewer = z.object({ user: person, state: z.string(), created_at: moment });

async function remarksOf(gitlab: GitLab, path: string): Promise<Remark[]> {
  const me = await gitlab.me();
  const discussions = await gitlab.api.list(`${path}/discussions`, listOf(discussion));
  const reviewers = await gitlab.api.list(`${path}/reviewers`, listOf(reviewer));
  const requests = reviewers
    .filter(({ state }) => state === "requested_changes")
    .map(({ user, created_at }): Remark => {
      // Only the note that GitLab adds tells one request from the same reviewer's next.
      const said = discussions
        .flatMap(({ notes }) => notes)
        .findLast(
          ({ system, author, body }) => system && author.id === user.id && body.startsWith("requested changes"),
        );
      const id = `review-${said?.id ?? user.id}`;
      return {
        id,
        author: user,
        at: said?.created_at ?? created_at,
        text: "",
        mine: user.id === me.id,
        requestsChanges: true,
      };
    });
  const open = discussions.flatMap(({ id, notes }) =>
    notes
      .filter(({ resolvable, resolved, internal }) => resolvable && !resolved && !internal)
      .map((each): Remark => ({
        ...toComment(each, me),
        discussion: id,
        file: each.position?.new_path,
        line: each.position?.new_line ?? undefined,
      })),
  );
  return [...requests, ...open];
}

export function gitlabForge(site: Site, patience: Patience): Forge {
  const gitlab = connect(site, patience);
  const { api, place, project } = gitlab;
  const source = projectPath(place.fork ?? place.repo);
  const idOf = async (path: string): Promise<number> =>
    (await api.remember(path, () => api.get(path, z.object({ id: z.number() })))).id;
  const pathOf = (number: number): string => `${project}/merge_requests/${number}`;
  const titled = (title: string, draft: boolean): string =>
    clip(`${draft ? "Draft: " : ""}${title.replace(DRAFT, "")}`, 255);
  return {
    bodyLimit: 1_000_000,

    async access() {
      const me = await gitlab.me();
      await idOf(project);
      return { user: me.name, canPush: await gitlab.canWrite(me) };
    },

    // One scope covers every write, and `access` has asked for the role.
    rights: () => [mayOpenPulls(() => api.tryPost(`${source}/merge_requests`))],

    async findPull(branch) {
      const open = await api.list(`${project}/merge_requests`, listOf(mergeRequest), {
        source_branch: branch,
        state: "opened",
      });
      const ours = await idOf(source);
      return open.filter(({ source_project_id }) => source_project_id === ours).map(toPull)[0];
    },

    pull: async (number) => toPull(await api.get(pathOf(number), mergeRequest)),

    async openPull({ branch, baseBranch, title, body }) {
      const branches = { source_branch: branch, target_branch: baseBranch, target_project_id: await idOf(project) };
      return toPull(
        await api.post(
          `${source}/merge_requests`,
          { ...branches, title: titled(title, true), description: body },
          mergeRequest,
        ),
      );
    },

    editPull: ({ number, draft }, { title, body, baseBranch }) =>
      api.write("PUT", pathOf(number), {
        title: title && titled(title, draft),
        description: body,
        target_branch: baseBranch,
      }),
    attach: async (_pull, picture) =>
      (await api.upload(`${project}/uploads`, "file", picture, z.object({ url: z.string() }))).url,

    async setDraft({ number, title, head }, draft) {
      await api.write("PUT", pathOf(number), { title: titled(title, draft) });
      if (draft) return;
      // Marking a merge request ready starts no pipeline, so one that leaves drafts out has to be asked for.
      const checks = await checksOf(gitlab, head, toPull(await api.get(pathOf(number), mergeRequest)));
      if (checks.every(({ name, state }) => name === PROOF_STATUS || state === "skipped"))
        await api.write("POST", `${pathOf(number)}/pipelines`).catch(unless(400, 403, 405));
    },

    thread: (number) => threadAt(gitlab, pathOf(number)),
    remarks: (number) => remarksOf(gitlab, pathOf(number)),
    reply: (number, id, mark, markdown) =>
      api.write("POST", `${pathOf(number)}/discussions/${encodeURIComponent(id)}/notes`, {
        body: withHiddenMark(markdown, mark),
      }),
    checks: (commit, pull) => checksOf(gitlab, commit, pull),

    // GitLab requires a whole pipeline, and no job by its name.
    requiredChecks: () => Promise.resolve([]),
    setStatus: (...args) => setProofStatus(gitlab, ...args),
    runsOnEdit: () => Promise.resolve(false),
    leavesOut: (_pull, change) => pipelineLeavesOut(change),
  };
}
