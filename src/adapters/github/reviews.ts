import * as z from "zod";
import type { Remark } from "../../ports/forge.ts";
import { newestBy } from "../hosting/checks.ts";
import { listOf, moment, text } from "../http/shapes.ts";
import type { GitHub } from "./client.ts";
import { comment, person, toComment } from "./issue-thread.ts";

export const review = z.object({
  id: z.number(),
  user: person,
  body: text,
  state: z.string(),
  submitted_at: moment.nullish(),
  dismissed: z.boolean().optional(),
});

/** Each reviewer's request for changes that they have not since withdrawn, and reviews that only comment. */
export function reviewRemarks(reviews: readonly z.output<typeof review>[], me: string): Remark[] {
  const given = reviews.filter(({ state, dismissed }) => !dismissed && state !== "PENDING");
  const verdicts = given.filter(({ state }) => /APPROVED|CHANGES/.test(state));
  const requests = newestBy(verdicts, ({ user }) => user.id).filter(({ state }) => state !== "APPROVED");
  const comments = given.filter(({ state, body }) => state.startsWith("COMMENT") && body !== "");
  return [...requests, ...comments].map((each) => ({
    ...toComment({ ...each, created_at: each.submitted_at ?? 0 }, me, "review-"),
    requestsChanges: requests.includes(each),
  }));
}

const inline = comment.extend({
  path: z.string(),
  line: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  pull_request_review_id: z.number().nullish(),
});

// Only GraphQL knows which discussions are resolved.
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved comments(first: 1) { nodes { url } } }
  } } }
}`;
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: text }),
  nodes: listOf(
    z.object({ isResolved: z.boolean(), comments: z.object({ nodes: listOf(z.object({ url: z.string() })) }) }),
  ),
});
const threads = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) });

async function resolvedDiscussions(github: GitHub, number: number, after?: string): Promise<string[]> {
  const [owner, name] = github.place.repo.split("/");
  const page = await github.graphql(THREADS, { owner, name, number, after }, threads);
  const { nodes, pageInfo } = page.repository.pullRequest.reviewThreads;
  return [
    ...nodes.flatMap(
      ({ isResolved, comments }) => (isResolved && /#discussion_r(\d+)$/.exec(comments.nodes[0]?.url ?? "")?.[1]) || [],
    ),
    ...(pageInfo.hasNextPage ? await resolvedDiscussions(github, number, pageInfo.endCursor) : []),
  ];
}

export async function remarksOf(github: GitHub, number: number): Promise<Remark[]> {
  const { api, place } = github;
  const path = `/repos/${place.repo}/pulls/${number}`;
  const me = await github.me();
  const reviews = await api.list(`${path}/reviews`, listOf(review));
  const unsent = reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id);
  const comments = (await api.list(`${path}/comments`, listOf(inline))).filter(
    (each) => !unsent.includes(each.pull_request_review_id ?? 0),
  );
  const resolved = comments.length > 0 ? await resolvedDiscussions(github, number) : [];
  const inDiscussions = comments.map((each): Remark => ({
    ...toComment(each, me, "line-"),
    file: each.path,
    line: each.line ?? undefined,
    discussion: String(each.in_reply_to_id ?? each.id),
  }));
  return [
    ...reviewRemarks(reviews, me),
    ...inDiscussions.filter(({ discussion = "" }) => !resolved.includes(discussion)),
  ];
}
