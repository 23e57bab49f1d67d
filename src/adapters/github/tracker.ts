import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { sameWord } from "../../system/text.ts";
import { splitId } from "../hosting/issue-ids.ts";
import { unless } from "../http/api.ts";
import { listOf, moment, uploadAt } from "../http/shapes.ts";
import { connect } from "./client.ts";
import { issue, issueBasics, issuePath, openIds, person } from "./issue-thread.ts";

const event = z.object({
  event: z.string(),
  actor: person,
  created_at: moment,
  label: z.object({ name: z.string() }).optional(),
});

// The REST API does not say when a body was edited.
const LAST_EDIT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;
const lastEdit = z.object({ repository: z.object({ issue: z.object({ lastEditedAt: moment.nullable() }) }) });

export function githubTracker(site: Site, patience: Patience): Tracker {
  const github = connect(site, patience);
  const { api, place } = github;
  return {
    ...issueBasics(github),

    async download(link, limit) {
      const [path] =
        uploadAt(place.url, link, /^(\/user-attachments\/(?:assets\/[\da-f-]{36}|files\/\d+\/[^/]+))$/) ?? [];
      return path === undefined ? undefined : api.download(new URL(path, place.url).href, limit);
    },

    async labelled(labels) {
      const query = { labels, state: "open", sort: "created", direction: "asc" };
      const found = await api.list(`/repos/${place.repo}/issues`, listOf(issue), query);
      return found.filter(({ pull_request }) => !pull_request).map(({ number }) => String(number));
    },

    async labelling(id, label) {
      const events = await api.list(`${issuePath(github, id)}/events`, listOf(event));
      const index = events.findLastIndex((each) => each.event === "labeled" && sameWord(each.label?.name, label));
      const found = events[index];
      if (!found) return undefined;
      const { repo, number } = splitId(place, id);
      const [owner, name] = repo.split("/");
      const { lastEditedAt } = (await github.graphql(LAST_EDIT, { owner, name, number }, lastEdit)).repository.issue;
      const renamed = events.slice(index).some((each) => each.event === "renamed");
      return { by: found.actor, at: found.created_at, edited: renamed || (lastEditedAt ?? 0) >= found.created_at };
    },

    async blockers(id) {
      // Older Enterprise servers have no dependencies.
      const found = await api
        .list(`${issuePath(github, id)}/dependencies/blocked_by`, listOf(issue))
        .catch(unless(404));
      return openIds(github, found ?? []);
    },
  };
}
