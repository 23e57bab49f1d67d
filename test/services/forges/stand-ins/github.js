// A stand-in for GitHub Enterprise Server, held against GitHub's own OpenAPI and GraphQL descriptions.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { DESCRIPTIONS } from "../install.mjs";
import { keyOf, USERS } from "./hub.js";
import { openApiMisfits } from "./openapi.js";
import { forFiles, found, Refusal, TOKEN } from "./server.js";

const CONCLUSIONS = {
  passed: "success",
  failed: "failure",
  skipped: "skipped",
  cancelled: "cancelled",
  approval: "action_required",
};
const STATES = { passed: "success", failed: "failure", pending: "pending" };
/** A run in which some jobs pass and the others are skipped has passed. */
const WORST_FIRST = ["approval", "pending", "failed", "cancelled", "passed", "skipped"];
/** A job is a run of its own unless it names a `run`, and a workflow of its own unless it names a `workflow`. */
const runOf = (job) => job.run ?? job.id;
const byRun = (jobs) => [...new Set(jobs.map(runOf))].map((id) => [id, jobs.filter((job) => runOf(job) === id)]);
/** A job that may fail does not fail its run. */
const forRun = ({ state, mayFail, byStep }) => (mayFail || byStep ? "passed" : state);
const R = "/repos/{owner}/{repo}";

let schema;
async function execute({ query, variables }, rootValue) {
  const { buildSchema, graphql } = createRequire(`${DESCRIPTIONS}/`)("graphql");
  const file = path.join(DESCRIPTIONS, "node_modules/@octokit/graphql-schema/schema.graphql");
  schema ??= buildSchema(fs.readFileSync(file, "utf8"), { assumeValid: true });
  return graphql({ schema, source: query, variableValues: variables, rootValue });
}

function routes(hub, url) {
  const web = `${url}/team/shop`;
  const issueAt = (number) => found(hub.issues.get(Number(number)) ?? hub.pulls.get(Number(number)));
  const pullAt = (number) => found(hub.pulls.get(Number(String(number).replace("PR_", ""))));
  const comment = ({ id, by, text, at }) => ({ id, user: { login: by }, body: text, created_at: at });
  const issue = ({ number, title, text, by = "bot", open, state, labels = [], branch }) => ({
    number,
    title,
    body: text || null,
    user: { login: by },
    html_url: `${web}/issues/${number}`,
    updated_at: hub.issues.get(number)?.at ?? hub.now(),
    state: (open ?? state === "open") ? "open" : "closed",
    labels: labels.map((name) => ({ name })),
    ...(branch && { pull_request: { url: `${web}/pull/${number}` } }),
  });
  const brief = ({ number, title, body, draft, state, branch, base, fork }) => ({
    number,
    title,
    body,
    draft,
    node_id: `PR_${number}`,
    html_url: `${web}/pull/${number}`,
    state: state === "open" ? "open" : "closed",
    merged_at: state === "merged" ? "2026-01-01T00:00:00Z" : null,
    head: { sha: hub.headOf(branch), ref: branch, repo: { full_name: `${fork ? "bot" : hub.owner}/shop` } },
    base: { ref: base, repo: { full_name: `${hub.owner}/shop` } },
  });
  const pull = (each) => ({
    ...brief(each),
    mergeable_state: each.needsBase ? "behind" : each.isUnstable ? "unstable" : "clean",
  });
  const progress = ({ state }) => ({
    status: state === "pending" ? "in_progress" : "completed",
    conclusion: CONCLUSIONS[state] ?? null,
  });
  function added(list, text) {
    if (text.length > 65_536) throw new Refusal(422, "Body is too long (maximum is 65536 characters)");
    return list[list.push(hub.note("bot", text)) - 1];
  }
  const draft =
    (value) =>
    ({ input }) => (hub.setDraft(pullAt(input.pullRequestId), value), { pullRequest: { isDraft: value } });

  return {
    "GET /v3/user"() {
      if (hub.isApp) throw new Refusal(403, "Resource not accessible by integration");
      return { login: "bot" };
    },
    "POST /uploads/user-attachments/assets": forFiles(({ query, body }) => {
      if (query.repository_id !== "7" || !query.content_type.startsWith("image/")) throw new Refusal(422, "Invalid");
      return { url: hub.linkTo(hub.store(query.name, body)) };
    }),
    "GET /user-attachments/assets/{id}": forFiles(({ id }) => found(hub.fileIn(id))),
    // The first is required by the branch's protection, and the others by a ruleset.
    [`GET /v3${R}/branches/{branch}`]: () => ({
      protection: { required_status_checks: { enforcement_level: "everyone", contexts: hub.required.slice(0, 1) } },
    }),
    [`GET /v3${R}/rules/branches/{branch}`]: ({ page }) =>
      page([
        { type: "deletion" },
        { type: "pull_request", parameters: { required_approving_review_count: 1 } },
        {
          type: "required_status_checks",
          parameters: { required_status_checks: hub.required.slice(1).map((context) => ({ context })) },
        },
      ]),
    [`GET /v3${R}`]: ({ owner, repo }) => ({
      id: 7,
      full_name: `${owner}/${repo}`,
      permissions: { push: !hub.isApp },
    }),
    [`GET /v3${R}/collaborators/{username}/permission`]: ({ username }) => ({
      permission: USERS[username].writes ? "write" : "read",
    }),
    [`GET /v3${R}/issues`]: ({ query, page }) =>
      page([...hub.issues.values()].filter(({ open, labels }) => open && labels.includes(query.labels)).map(issue)),
    [`POST /v3${R}/issues`]: ({ body }) =>
      issue(issueAt(hub.openIssue({ title: body.title, text: body.body, by: "bot" }))),
    [`PATCH /v3${R}/issues/comments/{comment_id}`]: ({ comment_id, body }) =>
      comment(Object.assign(found(hub.comment(comment_id)), { text: body.body })),
    [`GET /v3${R}/issues/{issue_number}`]: ({ issue_number }) => issue(issueAt(issue_number)),
    [`GET /v3${R}/issues/{issue_number}/comments`]: ({ issue_number, page }) =>
      page(issueAt(issue_number).comments.map(comment)),
    [`POST /v3${R}/issues/{issue_number}/comments`]: ({ issue_number, body }) =>
      comment(added(issueAt(issue_number).comments, body.body)),
    [`GET /v3${R}/issues/{issue_number}/events`]: ({ issue_number, page }) =>
      page(
        issueAt(issue_number)
          .events.filter(({ label }) => label)
          .map(({ by, at, label }) => ({
            event: "labeled",
            actor: { login: by },
            created_at: at,
            label: { name: label },
          })),
      ),
    [`GET /v3${R}/issues/{issue_number}/dependencies/blocked_by`]: ({ issue_number, page }) =>
      page(issueAt(issue_number).blockedBy.map(issueAt).map(issue)),

    [`GET /v3${R}/pulls`]: ({ query, page }) =>
      page(
        [...hub.pulls.values()]
          .filter(
            ({ state, fork, branch }) =>
              state === query.state && query.head === `${fork ? "bot" : hub.owner}:${branch}`,
          )
          .map(brief),
      ),
    [`POST /v3${R}/pulls`]: ({ body: { head, base, title, body, draft } }) => {
      const [owner, branch] = head.split(":");
      if (owner !== "bot" && owner !== hub.owner) throw new Refusal(422, "Validation Failed: head is invalid");
      const opened = hub.openPull({ branch, fork: owner === "bot", base, title, body, draft });
      if (!opened) throw new Refusal(422, "A pull request already exists");
      return pull(opened);
    },
    [`GET /v3${R}/pulls/{pull_number}`]: ({ pull_number }) => pull(pullAt(pull_number)),
    [`PATCH /v3${R}/pulls/{pull_number}`]: ({ pull_number, body }) => {
      const edited = Object.assign(pullAt(pull_number), body);
      hub.onEdit(edited);
      return pull(edited);
    },
    [`GET /v3${R}/pulls/{pull_number}/reviews`]: ({ pull_number, page }) =>
      page(
        pullAt(pull_number).reviews.map(({ id, by, text, at, verdict }) => ({
          id,
          user: { login: by },
          body: text,
          submitted_at: at,
          state: verdict === "approved" ? "APPROVED" : "CHANGES_REQUESTED",
        })),
      ),
    [`GET /v3${R}/pulls/{pull_number}/comments`]: ({ pull_number, page }) =>
      page(
        pullAt(pull_number).discussions.flatMap(({ id, file, line, notes }) =>
          notes.map((note) => ({
            ...comment(note),
            path: file,
            line,
            in_reply_to_id: note.id === id ? undefined : id,
          })),
        ),
      ),
    [`POST /v3${R}/pulls/{pull_number}/comments/{comment_id}/replies`]: ({ pull_number, comment_id, body }) =>
      comment(
        added(found(pullAt(pull_number).discussions.find(({ id }) => id === Number(comment_id))).notes, body.body),
      ),

    [`GET /v3${R}/actions/runs`]: ({ query, page }) => ({
      workflow_runs: page(
        byRun(hub.jobsOn(query.head_sha)).map(([id, jobs]) => ({
          id,
          name: jobs[0].name,
          workflow_id: jobs[0].workflow ?? id,
          check_suite_id: id,
          event: "pull_request",
          html_url: web,
          ...progress({ state: WORST_FIRST.find((state) => jobs.some((job) => forRun(job) === state)) }),
        })),
      ),
    }),
    [`GET /v3${R}/commits/{ref}/check-runs`]: ({ ref, page }) => ({
      check_runs: page(
        hub
          .jobsOn(ref)
          .filter(({ state }) => state !== "approval")
          .map((job) => ({
            id: job.id,
            name: job.name,
            html_url: web,
            check_suite: { id: runOf(job) },
            app: { slug: "github-actions" },
            output: { title: null, summary: null },
            ...progress(job),
          })),
      ),
    }),
    [`GET /v3${R}/commits/{ref}/status`]: ({ ref, page }) => ({
      statuses: page(
        hub.statusesOn(ref).map(({ id, name, state, summary = null }) => ({
          id,
          context: name,
          state: STATES[state],
          description: summary,
          target_url: null,
        })),
      ),
    }),
    [`POST /v3${R}/statuses/{sha}`]: ({ sha, body }) => ({
      id: hub.setCheck(sha, body.context, keyOf(STATES, body.state), { summary: body.description }).id,
    }),
    [`GET /v3${R}/actions/runs/{run_id}/jobs`]: ({ run_id, page }) => ({
      jobs: page(
        hub.checks
          .filter((job) => runOf(job) === Number(run_id) && job.state !== "approval")
          .map((job) => ({ id: job.id, name: job.name, html_url: web, ...progress(job) })),
      ),
    }),
    [`GET /v3${R}/actions/jobs/{job_id}`]: ({ job_id }) => ({
      steps: found(hub.check(job_id)).byStep ? [] : [{ name: "Test", conclusion: "failure" }],
    }),
    [`GET /v3${R}/actions/jobs/{job_id}/logs`]: ({ job_id }) => found(hub.check(job_id)).log,
    [`POST /v3${R}/actions/runs/{run_id}/rerun-failed-jobs`]: ({ run_id }) => {
      hub.rerun(found(hub.checks.find((job) => runOf(job) === Number(run_id))));
      return {};
    },

    "POST /graphql": ({ body }) =>
      execute(body, {
        markPullRequestReadyForReview: draft(false),
        convertPullRequestToDraft: draft(true),
        viewer: { login: "bot" },
        repository: {
          issue: ({ number }) => ({ lastEditedAt: issueAt(number).events.findLast(({ label }) => !label)?.at }),
          pullRequest: ({ number }) => ({
            reviewThreads({ after }) {
              const [thread, ...rest] = pullAt(number).discussions.slice(Number(after ?? 0));
              const nodes = thread
                ? [
                    {
                      isResolved: thread.resolved,
                      comments: { nodes: [{ url: `${web}/pull/${number}#discussion_r${thread.id}` }] },
                    },
                  ]
                : [];
              return { nodes, pageInfo: { hasNextPage: rest.length > 0, endCursor: String(Number(after ?? 0) + 1) } };
            },
          }),
        },
      }),
  };
}

export const github = {
  name: "GitHub",
  prefix: "/api",
  authorization: `Bearer ${TOKEN}`,
  badRequest: 422,
  routes,
  linkTo: (url, id) => `${url}/user-attachments/assets/${id}`,
  /** The old name redirects to the repository's id. */
  afterTransfer(method, { pathname, search }, owner) {
    const location = pathname.replace("/repos/team/shop", "/repositories/7") + search;
    if (pathname.includes("/repos/team/shop"))
      throw new Refusal(method === "GET" ? 301 : 307, "Moved Permanently", { location });
    return pathname.replace("/repositories/7", `/repos/${owner}/shop`);
  },
  error: (message) => ({ message, documentation_url: "https://docs.github.com/rest" }),
  misfits: (exchange) =>
    exchange.template === "/graphql"
      ? (exchange.reply.errors ?? []).map(String)
      : openApiMisfits({ ...exchange, template: exchange.template.slice(3) }),
  settings: (url) => ({
    config: { forge: { type: "github", url, repo: "team/shop" } },
    fork: `${url}/bot/shop.git`,
    env: { GH_ENTERPRISE_TOKEN: TOKEN },
  }),
};
