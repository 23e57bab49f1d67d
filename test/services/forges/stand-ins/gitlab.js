// A stand-in for GitLab, held against the types of the Gitbeaker client library.
import { hexOf, keyOf, USERS } from "./hub.js";
import { forFiles, found, Refusal, TOKEN } from "./server.js";
import { typeMisfits } from "./types.js";

const STATES = {
  passed: "success",
  failed: "failed",
  pending: "pending",
  skipped: "skipped",
  cancelled: "canceled",
  approval: "manual",
};
const PROJECTS = { "team/shop": 7, "bot/shop": 8 };
const P = "/projects/{project}";
const MR = `${P}/merge_requests/{iid}`;

function routes(hub, url) {
  const web = `${url}/team/shop/-`;
  const user = (name) => ({ id: USERS[name].id, username: name });
  const issueAt = (iid) => found(hub.issues.get(Number(iid)));
  const pullAt = (iid) => found(hub.pulls.get(Number(iid)));
  const note = ({ id, by, text, at, system = false }) => ({ id, author: user(by), body: text, created_at: at, system });
  const link = ({ number, open }) => ({
    iid: number,
    web_url: `${web}/issues/${number}`,
    state: open ? "opened" : "closed",
  });
  const issue = (each) => ({
    ...link(each),
    title: each.title,
    description: each.text,
    labels: each.labels,
    author: user(each.by),
  });
  const pull = ({ number, title, body, draft, state, branch, base, fork, needsBase }) => ({
    iid: number,
    web_url: `${web}/merge_requests/${number}`,
    title: `${draft ? "Draft: " : ""}${title}`,
    description: body,
    draft,

    state: state === "open" ? "opened" : state,
    sha: hub.headOf(branch),
    source_branch: branch,
    target_branch: base,

    source_project_id: fork ? 8 : 7,
    target_project_id: 7,
    detailed_merge_status: needsBase ? "need_rebase" : "mergeable",
  });
  const job = ({ id, name, state }) => ({ id, name, status: STATES[state], allow_failure: false });
  // As on GitLab, a status from outside that names no pipeline may make one of its own.
  function pipelines(sha, ref) {
    const jobs = hub.jobsOn(sha);
    const statuses = hub.statusesOn(sha).filter(({ pipeline }) => pipeline === undefined);
    const status =
      ["pending", "failed", "approval"].find((state) => jobs.some((each) => each.state === state)) ?? "passed";
    return [
      ...statuses.slice(-1).map(({ id }) => ({ id, sha, ref, status: "success", source: "external" })),
      ...jobs.slice(0, 1).map(({ id }) => ({ id, sha, ref, project_id: 7, status: STATES[status], source: "push" })),
    ];
  }
  const notes = (at, events) => ({
    [`GET ${at}/notes`]: {
      gives: "NoteSchema",
      handle: ({ iid, page }) =>
        page(
          [
            ...events(iid).comments,
            ...(events(iid).events ?? [])
              .filter(({ label }) => !label)
              .map((each) => ({ ...each, text: "changed the description", system: true })),
          ].map(note),
        ),
    },
    [`POST ${at}/notes`]: {
      gives: "NoteSchema",
      takes: "NoteSchema",
      handle: ({ iid, body }) => (hub.say("bot", Number(iid), body.body), note(events(iid).comments.at(-1))),
    },
    [`PUT ${at}/notes/{id}`]: {
      gives: "NoteSchema",
      takes: "NoteSchema",
      handle: ({ id, body }) => note(Object.assign(found(hub.comment(id)), { text: body.body })),
    },
  });

  return {
    "GET /user": { gives: "UserSchema", handle: () => user("bot") },
    [`GET ${P}`]: { gives: "ProjectSchema", handle: ({ project }) => ({ id: found(PROJECTS[project]) }) },
    [`POST ${P}/uploads`]: forFiles(async ({ body }) => {
      const file = body.get("file");
      return { url: hub.linkTo(hub.store(file.name, Buffer.from(await file.arrayBuffer())), file.name) };
    }),
    [`GET ${P}/uploads/{secret}/{name}`]: forFiles(({ secret }) => found(hub.fileIn(secret))),
    [`GET ${P}/members/all/{id}`]: {
      gives: "MemberSchema",
      handle: ({ id }) => ({ access_level: Object.values(USERS)[id - 1].writes ? 30 : 20 }),
    },
    [`GET ${P}/issues`]: {
      gives: "IssueSchema",
      asks: "AllIssuesOptions",
      handle: ({ query, page }) =>
        page([...hub.issues.values()].filter(({ open, labels }) => open && labels.includes(query.labels)).map(issue)),
    },
    [`POST ${P}/issues`]: {
      gives: "IssueSchema",
      takes: "EditIssueOptions",
      handle: ({ body }) => issue(issueAt(hub.openIssue({ title: body.title, text: body.description, by: "bot" }))),
    },
    [`GET ${P}/issues/{iid}`]: { gives: "IssueSchema", handle: ({ iid }) => issue(issueAt(iid)) },
    ...notes(`${P}/issues/{iid}`, issueAt),
    [`GET ${P}/issues/{iid}/resource_label_events`]: {
      gives: "LabelEventSchema",
      handle: ({ iid, page }) =>
        page(
          issueAt(iid)
            .events.filter(({ label }) => label)
            .map(({ by, at, label }) => ({ user: user(by), created_at: at, action: "add", label: { name: label } })),
        ),
    },
    [`GET ${P}/issues/{iid}/links`]: {
      gives: "IssueLinkSchema",
      handle: ({ iid }) =>
        issueAt(iid).blockedBy.map((other) => ({ ...link(issueAt(other)), link_type: "is_blocked_by" })),
    },

    [`GET ${P}/merge_requests`]: {
      gives: "MergeRequestSchema",
      asks: "AllMergeRequestsOptions",
      handle: ({ query, page }) =>
        page(
          [...hub.pulls.values()]
            .filter(({ state, branch }) => state === "open" && branch === query.source_branch)
            .map(pull),
        ),
    },
    [`POST ${P}/merge_requests`]: {
      gives: "MergeRequestSchema",
      handle({ project, body: { source_branch: branch, target_branch: base, target_project_id, title, description } }) {
        if (target_project_id !== 7) throw new Refusal(422, "The target project is another");
        const opened = hub.openPull({
          branch,
          base,
          fork: project === "bot/shop",
          title: title.replace("Draft: ", ""),
          body: description,
          draft: title.startsWith("Draft: "),
        });
        if (!opened) throw new Refusal(409, "Another open merge request already exists for this source branch");
        return pull(opened);
      },
    },
    [`GET ${MR}`]: { gives: "MergeRequestSchema", handle: ({ iid }) => pull(pullAt(iid)) },
    [`PUT ${MR}`]: {
      gives: "MergeRequestSchema",
      takes: "EditMergeRequestOptions",
      handle({ iid, body: { title, description, target_branch } }) {
        const each = pullAt(iid);
        Object.assign(each, {
          body: description ?? each.body,
          base: target_branch ?? each.base,
          title: title?.replace("Draft: ", "") ?? each.title,
        });
        if (title) hub.setDraft(each, title.startsWith("Draft: "));
        return pull(each);
      },
    },
    ...notes(MR, pullAt),
    [`GET ${MR}/discussions`]: {
      gives: "DiscussionSchema",
      handle: ({ iid, page }) =>
        page([
          ...pullAt(iid).reviews.map((each) => ({
            id: `r${each.id}`,
            notes: [
              {
                ...note({
                  ...each,
                  system: true,
                  text: each.verdict === "approved" ? "approved this merge request" : "requested changes",
                }),
                resolvable: false,
              },
            ],
          })),
          ...pullAt(iid).discussions.map(({ id, file, line, resolved, notes }) => ({
            id: `d${id}`,
            notes: notes.map((each) => ({
              ...note(each),
              type: "DiffNote",
              resolvable: true,
              resolved,
              position: { new_path: file, new_line: line },
            })),
          })),
        ]),
    },
    [`POST ${MR}/discussions/{id}/notes`]: ({ iid, id, body }) => ({
      id: found(pullAt(iid).discussions.find((each) => `d${each.id}` === id)).notes.push(hub.note("bot", body.body)),
    }),
    [`GET ${MR}/reviewers`]: {
      gives: "MergeRequestReviewerSchema",
      handle: ({ iid, page }) =>
        page(
          hub.verdicts(pullAt(iid)).map(({ by, at, verdict }) => ({
            user: user(by),
            created_at: at,
            state: verdict === "approved" ? "approved" : "requested_changes",
          })),
        ),
    },

    [`GET ${MR}/pipelines`]: {
      gives: "PipelineSchema",
      handle: ({ iid }) => pipelines(hub.headOf(pullAt(iid).branch), pullAt(iid).branch),
    },
    [`POST ${MR}/pipelines`]() {
      throw new Refusal(400, "No stages / jobs for this pipeline.");
    },
    [`GET ${P}/pipelines`]: {
      gives: "PipelineSchema",
      asks: "AllPipelinesOptions",
      handle: ({ query, page }) => page(pipelines(query.sha, "main")),
    },
    [`GET ${P}/pipelines/{id}/jobs`]: {
      gives: "JobSchema",
      handle: ({ id, page }) => page(hub.jobsOn(hub.check(id)?.sha).map(job)),
    },
    [`GET ${P}/pipelines/{id}/bridges`]: () => [],
    [`GET ${P}/jobs/{id}/trace`]: ({ id }) => found(hub.check(id)).log,
    [`POST ${P}/jobs/{id}/retry`]: ({ id }) => (hub.rerun(found(hub.check(id))), {}),
    [`GET ${P}/repository/commits/{sha}/statuses`]: {
      gives: "CommitStatusSchema",
      handle: ({ sha, page }) =>
        page([
          ...hub.statusesOn(sha).map((each) => ({ ...job(each), description: each.summary })),
          ...hub
            .jobsOn(sha)
            .filter(({ state }) => STATES[state] !== "manual" && state !== "skipped")
            .map(job),
        ]),
    },
    [`POST ${P}/statuses/{sha}`]: {
      takes: "EditPipelineStatusOptions",
      handle: ({ sha, body }) => ({
        id: hub.setCheck(sha, body.name, keyOf(STATES, body.state), {
          summary: body.description,
          pipeline: body.pipeline_id,
        }).id,
      }),
    },
  };
}

export const gitlab = {
  name: "GitLab",
  prefix: "/api/v4",
  authorization: `Bearer ${TOKEN}`,
  routes,
  linkTo: (_url, id, name) => `/uploads/${hexOf(id)}/${encodeURIComponent(name)}`,
  /** Under the old name, a read is redirected to the project's id and a write is refused. */
  afterTransfer(method, { pathname, search }) {
    if (!pathname.includes("/team%2Fshop")) return pathname.replace(/\/projects\/7\b/, "/projects/team%2Fshop");
    if (method !== "GET") throw new Refusal(405, "Non GET methods are not allowed for moved projects");
    throw new Refusal(301, "Moved", { location: pathname.replace("team%2Fshop", "7") + search });
  },
  error: (message) => ({ message: [message] }),
  // The library takes paging and a status's state apart, and gives review notes and merge states in part only.
  misfits: typeMisfits(["@gitbeaker/core/dist/index.d.ts"], {
    camelCase: true,
    undescribed: /^(page|per_page|state|resolved|position|detailed_merge_status)$/,
  }),
  settings: (url) => ({
    config: { forge: { type: "gitlab", url, repo: "team/shop" } },
    fork: `${url}/bot/shop.git`,
    env: { GITLAB_TOKEN: TOKEN },
  }),
};
