import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { sameWord } from "../../system/text.ts";
import { identifyIssue, namesOf, splitId } from "../hosting/issue-ids.ts";
import { mayComment } from "../hosting/rights.ts";
import { listOf, moment, text, uploadAt } from "../http/shapes.ts";
import { connect, notesOf, person, projectPath, threadAt } from "./client.ts";

const brief = z.object({ iid: z.number(), web_url: z.string(), state: z.string() });
const issue = brief.extend({ title: z.string(), description: text, labels: listOf(z.string()), author: person });
const labelEvent = z.object({
  user: person,
  created_at: moment,
  action: z.string(),
  label: z.object({ name: z.string() }).nullable(),
});

export function gitlabTracker(site: Site, patience: Patience): Tracker {
  const gitlab = connect(site, patience);
  const { api, place, project } = gitlab;
  const pathOf = (id: string): string => {
    const { repo, number } = splitId(place, id);
    return `${projectPath(repo)}/issues/${number}`;
  };
  return {
    async download(link, limit) {
      const [secret, name = ""] = uploadAt(place.url, link, /\/uploads\/([\da-f]{32})\/([^/]+)$/) ?? [];
      return secret === undefined ? undefined : api.download(`${project}/uploads/${secret}/${name}`, limit);
    },

    identify: (reference) => identifyIssue(place, reference),
    rights: (id) => (id === undefined ? [] : [mayComment(() => api.tryPost(`${pathOf(id)}/notes`))]),

    async issue(id) {
      const { web_url: url, title, description, state, labels, author } = await api.get(pathOf(id), issue);
      return { ...namesOf(place, id), url, title, text: description, open: state === "opened", labels, author };
    },

    isOpen: async (id) => (await api.get(pathOf(id), brief)).state === "opened",
    thread: (id) => threadAt(gitlab, pathOf(id)),

    async labelled(labels) {
      const query = { labels, state: "opened", order_by: "created_at", sort: "asc" };
      return (await api.list(`${project}/issues`, listOf(brief), query)).map(({ iid }) => String(iid));
    },

    async labelling(id, label) {
      const events = await api.list(`${pathOf(id)}/resource_label_events`, listOf(labelEvent));
      const found = events.findLast((each) => each.action === "add" && sameWord(each.label?.name, label));
      if (!found) return undefined;
      const edited = (await notesOf(gitlab, pathOf(id))).some(
        ({ system, body, created_at }) =>
          system && created_at >= found.created_at && /changed (the description|title)/.test(body),
      );
      return { by: found.user, at: found.created_at, edited };
    },

    async blockers(id) {
      const links = await api.get(`${pathOf(id)}/links`, listOf(brief.extend({ link_type: z.string() })));
      return links
        .filter(({ link_type, state }) => link_type === "is_blocked_by" && state === "opened")
        .map(({ web_url }) => identifyIssue(place, web_url) ?? web_url);
    },

    create: async (title, description) =>
      String((await api.post(`${project}/issues`, { title, description }, brief)).iid),
  };
}
