// A stand-in for Azure DevOps, held against the types of Microsoft's own client library.
import { keyOf, USERS } from "./hub.js";
import { forFiles, found, Refusal, TOKEN } from "./server.js";
import { typeMisfits } from "./types.js";

const STATES = { passed: "succeeded", failed: "failed", pending: "pending" };
const EVALUATIONS = {
  passed: "approved",
  failed: "rejected",
  pending: "running",
  approval: "queued",
  unstarted: "queued",
  filtered: "notApplicable",
};
const BUILD_POLICY = "0609b952-1397-4640-95ec-e00a01b2c241";
const R = "/team/_apis/git/repositories/{repo}";
const PR = `${R}/pullRequests/{id}`;
const COMMENTS = "/team/_apis/wit/workItems/{id}/comments";

const listed = (value) => ({ value });
const skipped = (value, { $skip = 0, $top = 100 }) => listed(value.slice(Number($skip), Number($skip) + Number($top)));
const html = (text) =>
  text
    .split("\n")
    .map((line) => `<div>${line.replaceAll("<", "&lt;")}</div>`)
    .join("");

function routes(hub, url) {
  const user = (name) => ({ id: `id-${name}`, uniqueName: name, displayName: name });
  const itemAt = (id) => found(hub.issues.get(Number(id)));
  const pullAt = (id) => found(hub.pulls.get(Number(id)));
  const pull = (each) => ({
    pullRequestId: each.number,
    title: each.title,
    description: each.body,
    isDraft: each.draft,

    status: { open: "active", merged: "completed", closed: "abandoned" }[each.state],
    mergeStatus: each.needsBase ? "conflicts" : "succeeded",

    sourceRefName: `refs/heads/${each.branch}`,
    targetRefName: `refs/heads/${each.base}`,
    lastMergeSourceCommit: { commitId: hub.headOf(each.branch) },
    reviewers: hub.verdicts(each).map(({ by, verdict }) => ({ ...user(by), vote: verdict === "approved" ? 10 : -5 })),
    forkSource: each.fork ? { repository: { id: "id-fork" } } : undefined,
  });
  const inThread =
    (type) =>
    ({ by, text, at }, index) => ({
      id: index + 1,
      author: user(by),
      content: text,
      publishedDate: at,
      commentType: type,
    });
  const status = ({ id, name, state, summary }) => ({
    id,
    state: STATES[state],
    description: summary,
    context: { name: name.split("/").at(-1), genre: name.split("/").at(-2) },
  });
  const item = ({
    number,
    title,
    text,
    html: rich,
    criteria,
    by,
    labels,
    state,
    blockedBy,
    isMarkdown,
    uploads = [],
  }) => ({
    id: number,
    fields: {
      "System.Title": title,
      "System.State": state,
      "System.WorkItemType": "User Story",
      "System.TeamProject": "team",
      "System.CreatedBy": user(by),

      "System.Tags": labels.join("; "),
      "System.Description": isMarkdown ? text : (rich ?? html(text)),
      "Microsoft.VSTS.Common.AcceptanceCriteria": criteria,
    },
    multilineFieldsFormat: isMarkdown ? { "System.Description": "markdown" } : {},
    relations: [
      ...blockedBy.map((other) => ({
        rel: "System.LinkTypes.Dependency-Reverse",
        url: `${url}/org/_apis/wit/workItems/${other}`,
      })),
      ...uploads.map(({ name, url }) => ({ rel: "AttachedFile", url, attributes: { name } })),
    ],
  });
  const itemComment = ({ id, by, text, at }) => ({
    id,
    createdBy: user(by),
    createdDate: at,
    ...(by === "bot" ? { text, format: "markdown" } : { text: html(text), format: "html" }),
  });
  function limited(description) {
    if (description?.length > 4000)
      throw new Refusal(
        400,
        "Invalid argument value. A description for a pull request must not be longer than 4000 characters.",
      );
    return description;
  }

  return {
    "GET /_apis/connectionData": {
      gives: "ConnectionData",
      handle: () => ({ authenticatedUser: { id: "id-bot", providerDisplayName: "bot" } }),
    },
    "GET /_apis/projects/team/teams": {
      gives: "WebApiTeam",
      handle: ({ query }) => skipped([{ id: "id-team" }], query),
    },
    "GET /_apis/projects/team/teams/{team}/members": {
      gives: "TeamMember",
      handle: ({ query }) =>
        skipped(
          Object.keys(USERS)
            .filter((name) => USERS[name].writes)
            .map((name) => ({ identity: user(name) })),
          query,
        ),
    },
    [`GET ${R}`]: {
      gives: "GitRepository",
      handle: ({ repo }) => ({ id: `id-${repo}`, project: { id: "id-project" } }),
    },

    [`GET ${R}/pullRequests`]: {
      gives: "GitPullRequest",
      handle: ({ query }) =>
        skipped(
          [...hub.pulls.values()]
            .filter(
              ({ state, branch }) =>
                state === "open" && `refs/heads/${branch}` === query["searchCriteria.sourceRefName"],
            )
            .map((each) => ({ ...pull(each), description: each.body.slice(0, 400) })),
          query,
        ),
    },
    [`POST ${R}/pullRequests`]: {
      gives: "GitPullRequest",
      takes: "GitPullRequest",
      handle({ body: { sourceRefName, targetRefName, title, description, isDraft, forkSource, workItemRefs } }) {
        const opened = hub.openPull({
          branch: sourceRefName.slice(11),
          base: targetRefName.slice(11),
          title,
          body: limited(description),
          draft: isDraft,
          fork: Boolean(forkSource),
          workItemRefs,
        });
        if (!opened)
          throw new Refusal(409, "TF401179: An active pull request for the source and target branch already exists.");
        return pull(opened);
      },
    },
    [`GET ${PR}`]: { gives: "GitPullRequest", handle: ({ id }) => pull(pullAt(id)) },
    [`PATCH ${PR}`]: {
      gives: "GitPullRequest",
      takes: "GitPullRequest",
      handle({ id, body: { title, description, targetRefName, isDraft } }) {
        const each = pullAt(id);
        Object.assign(each, { body: limited(description) ?? each.body, base: targetRefName?.slice(11) ?? each.base });
        each.title = title ?? each.title;
        hub.setDraft(each, isDraft ?? each.draft);
        return pull(each);
      },
    },
    [`GET ${PR}/attachments`]: { gives: "Attachment", handle: ({ id }) => listed(pullAt(id).attached ?? []) },
    [`POST ${PR}/attachments/{name}`]: {
      gives: "Attachment",
      handle({ id, name, body }) {
        const attached = (pullAt(id).attached ??= []);
        if (attached.some(({ displayName }) => displayName === name)) throw new Refusal(400, "It already exists.");
        return attached[attached.push({ displayName: name, url: hub.linkTo(hub.store(name, body), name) }) - 1];
      },
    },
    "GET /_apis/wit/attachments/{id}": forFiles(({ id }) => found(hub.fileIn(id))),
    "GET /team/_apis/build/builds": () => listed([]),
    [`GET ${PR}/threads`]: {
      gives: "GitPullRequestCommentThread",
      handle: ({ id }) =>
        listed([
          ...pullAt(id).comments.map((each) => ({ id: each.id, comments: [each].map(inThread("text")) })),
          ...pullAt(id).reviews.map((each) => ({
            id: each.id,
            comments: [each].map(inThread("system")),
            properties: { CodeReviewThreadType: { $value: "VoteUpdate" } },
          })),
          ...pullAt(id).discussions.map(({ id, file, line, resolved, notes }) => ({
            id,
            status: resolved ? "fixed" : "active",
            comments: notes.map(inThread("text")),
            threadContext: { filePath: `/${file}`, rightFileStart: { line } },
          })),
        ]),
    },
    [`POST ${PR}/threads`]: {
      takes: "GitPullRequestCommentThread",
      handle: ({ id, body }) => (hub.say("bot", Number(id), body.comments[0].content), {}),
    },
    [`PATCH ${PR}/threads/{thread}/comments/1`]: {
      takes: "Comment",
      handle: ({ thread, body }) => ({ id: Object.assign(found(hub.comment(thread)), { text: body.content }).id }),
    },
    [`POST ${PR}/threads/{thread}/comments`]: {
      takes: "Comment",
      handle: ({ id, thread, body }) => ({
        id: found(pullAt(id).discussions.find((each) => each.id === Number(thread))).notes.push(
          hub.note("bot", body.content),
        ),
      }),
    },

    [`GET ${PR}/statuses`]: () => listed([]),
    [`POST ${PR}/statuses`]: { takes: "GitPullRequestStatus", handle: () => ({}) },
    [`GET ${R}/commits/{sha}/statuses`]: {
      gives: "GitStatus",
      handle: ({ sha }) => listed(hub.statusesOn(sha).map(status)),
    },
    [`POST ${R}/commits/{sha}/statuses`]: {
      takes: "GitStatus",
      handle: ({ sha, body }) => ({
        id: hub.setCheck(sha, `${body.context.genre}/${body.context.name}`, keyOf(STATES, body.state), {
          summary: body.description,
        }).id,
      }),
    },
    "GET /team/_apis/policy/evaluations": {
      gives: "PolicyEvaluationRecord",
      handle: ({ query }) =>
        skipped(
          hub.jobsOn(hub.headOf(pullAt(query.artifactId.split("/").at(-1)).branch)).map(({ id, name, state, sha }) => ({
            evaluationId: String(id),
            status: EVALUATIONS[state],
            context: state === "unstarted" ? undefined : { buildId: id, lastMergeSourceCommitId: sha },
            configuration: {
              isBlocking: true,
              type: { id: BUILD_POLICY, displayName: "Build" },
              settings: { displayName: name, manualQueueOnly: state === "approval" },
            },
          })),
          query,
        ),
    },
    "PATCH /team/_apis/policy/evaluations/{id}": ({ id }) => (hub.rerun(found(hub.check(id))), {}),
    "GET /team/_apis/build/builds/{id}/timeline": {
      gives: "Timeline",
      handle: () => ({
        records: [
          { type: "Task", result: "succeeded", log: { id: 1 } },
          { type: "Task", result: "failed", log: { id: 2 } },
        ],
      }),
    },
    "GET /team/_apis/build/builds/{id}/logs/2": ({ id }) => found(hub.check(id)).log,

    "GET /_apis/wit/workItems/{id}": { gives: "WorkItem", handle: ({ id }) => item(itemAt(id)) },
    "PATCH /_apis/wit/workItems/{id}": {
      gives: "WorkItem",
      takes: "JsonPatchOperation",
      handle: ({ id, body }) => item(Object.assign(itemAt(id), { state: body[0].value })),
    },
    "POST /team/_apis/wit/workItems/$Task": {
      gives: "WorkItem",
      takes: "JsonPatchOperation",
      handle: ({ body }) =>
        item(itemAt(hub.openIssue({ title: body[0].value, text: body[1].value, by: "bot", isMarkdown: true }))),
    },
    "GET /team/_apis/wit/workItemTypes/{type}/states": {
      gives: "WorkItemStateColor",
      handle: () =>
        listed([
          { name: "To Do", category: "Proposed" },
          { name: "Done", category: "Completed" },
        ]),
    },
    "POST /team/_apis/wit/wiql": {
      gives: "WorkItemQueryResult",
      takes: "Wiql",
      handle: ({ body }) => ({
        workItems: [...hub.issues.values()]
          .filter(({ labels }) => labels.includes(/CONTAINS '(.*?)'/.exec(body.query)[1]))
          .map(({ number }) => ({ id: number })),
      }),
    },
    "GET /_apis/wit/workItems/{id}/updates": {
      gives: "WorkItemUpdate",
      handle: ({ id, query }) =>
        skipped(
          itemAt(id).events.map(({ by, at, label, text }) => ({
            revisedBy: user(by),
            fields: {
              "System.ChangedDate": { newValue: at },
              ...(label ? { "System.Tags": { newValue: label } } : { "System.Description": { newValue: text } }),
            },
          })),
          query,
        ),
    },
    [`GET ${COMMENTS}`]: {
      gives: "CommentList",
      handle({ id, query, size }) {
        const from = Number(query.continuationToken ?? 0);
        const { comments } = itemAt(id);
        return {
          comments: comments.slice(from, from + size).map(itemComment),
          continuationToken: comments.length > from + size ? String(from + size) : undefined,
        };
      },
    },
    [`POST ${COMMENTS}`]: {
      takes: "CommentCreate",
      handle: ({ id, body }) => (hub.say("bot", Number(id), body.text), {}),
    },
    [`PATCH ${COMMENTS}/{comment}`]: {
      takes: "CommentUpdate",
      handle: ({ comment, body }) => itemComment(Object.assign(found(hub.comment(comment)), body)),
    },
  };
}

const MODULES = ["Git", "Policy", "Build", "Core", "Locations", "WorkItemTracking", "common/VSS"];
const misfits = typeMisfits(
  MODULES.map((name) => `azure-devops-node-api/interfaces/${name}Interfaces.d.ts`),
  { undescribed: /^multilineFieldsFormat$/ },
);

export const azure = {
  name: "Azure DevOps",
  prefix: "/org",
  authorization: `Basic ${Buffer.from(`:${TOKEN}`).toString("base64")}`,
  badToken: 203,
  routes,
  linkTo: (url, id, name) => `${url}/org/id-project/_apis/wit/attachments/${id}?fileName=${encodeURIComponent(name)}`,
  error: (message) => ({ $id: "1", message, typeKey: "SomeException", errorCode: 0 }),
  misfits: (exchange) => [
    ...(/^7\.1/.test(exchange.query["api-version"]) ? [] : ["it names no api-version"]),
    ...misfits(exchange),
  ],
  settings: (url) => ({
    config: { forge: { type: "azure", url, repo: "org/team/_git/shop" } },
    fork: `${url}/org/team/_git/fork`,
    env: { AZURE_DEVOPS_EXT_PAT: TOKEN },
  }),
};
