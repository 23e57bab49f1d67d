import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { sameWord } from "../../system/text.ts";
import { issue, issueBasics, issuePath, openIds, person } from "../github/issue-thread.ts";
import { type Api, unless } from "../http/api.ts";
import { listOf, moment, text, uploadAt } from "../http/shapes.ts";
import { connect } from "./client.ts";

const event = z.object({
  id: z.number(),
  type: z.string(),
  user: person,
  created_at: moment,
  body: text,
  label: z.object({ name: z.string() }).nullish(),
});

/** These lists are paged, but name no next page. */
async function unlinked<T>(api: Api, path: string, entry: z.ZodType<T>): Promise<T[]> {
  const all: T[] = [];
  for (let page = 1; page <= 100; page += 1) {
    const entries = await api.get(path, listOf(entry), { page, limit: 50 });
    if (entries.length === 0) break;
    all.push(...entries);
  }
  return all;
}

export function giteaTracker(site: Site, patience: Patience): Tracker {
  const gitea = connect(site, patience);
  const { api, place } = gitea;
  return {
    ...issueBasics(gitea),

    async download(link, limit) {
      const [id] = uploadAt(`${place.url}/`, link, /\/attachments\/([\da-f-]{36})$/) ?? [];
      return id === undefined ? undefined : api.download(`${place.url}/attachments/${id}`, limit);
    },

    async labelled(label) {
      const found = await api.list(`/repos/${place.repo}/issues`, listOf(issue), {
        labels: label,
        state: "open",
        type: "issues",
      });
      // A label that does not exist filters nothing out.
      const numbers = found
        .filter(({ labels }) => labels.some(({ name }) => sameWord(name, label)))
        .map(({ number }) => number);
      return numbers.sort((one, other) => one - other).map(String);
    },

    async labelling(id, label) {
      const events = await unlinked(api, `${issuePath(gitea, id)}/timeline`, event);
      const index = events.findLastIndex(
        (each) => each.type === "label" && each.body === "1" && sameWord(each.label?.name, label),
      );
      const [found, ...later] = index === -1 ? [] : events.slice(index);
      if (!found) return undefined;
      // The API has no history of the text. An edit shows only as an update that no event accounts for.
      const { updated_at: updated } = await api.get(issuePath(gitea, id), issue);
      const isAfter = ({ created_at }: { created_at: number }): boolean => updated > created_at + 1000;
      const edited = later.some(({ type }) => type === "change_title") || [found, ...later].every(isAfter);
      return { by: found.user, at: found.created_at, edited: edited || (isAfter(found) ? undefined : false) };
    },

    blockers: async (id) =>
      openIds(gitea, (await unlinked(api, `${issuePath(gitea, id)}/dependencies`, issue).catch(unless(404))) ?? []),
  };
}
