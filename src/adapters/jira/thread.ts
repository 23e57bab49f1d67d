import * as z from "zod";
import type { Thread } from "../../ports/thread.ts";
import { readMark, withVisibleMark } from "../hosting/marks.ts";
import { unless } from "../http/api.ts";
import { listOf, moment } from "../http/shapes.ts";
import { counted, person, type Jira } from "./client.ts";
import { toMarkdown } from "./documents.ts";

const comment = z.object({
  id: z.string(),
  author: person,
  created: moment,
  body: z.unknown(),
  renderedBody: z.unknown().optional(),
  visibility: z.unknown().optional(),
});

export function threadOf({ api, edition }: Jira, key: string): Thread {
  async function save(method: string, path: string, mark: string, markdown: string): Promise<void> {
    const { rest, richText } = await edition();
    await api.write(method, `${rest}/issue/${key}/comment${path}`, { body: richText(withVisibleMark(markdown, mark)) });
  }
  return {
    async list() {
      const { rest, isCloud } = await edition();
      const me = await api.remember("me", () => api.get(`${rest}/myself`, person));
      const all = await counted(api, `${rest}/issue/${key}/comment`, "comments", comment, {
        orderBy: "created",
        expand: isCloud ? undefined : "renderedBody",
      });
      // A comment for one group's eyes must not reach a record that is published.
      return all
        .filter(({ visibility }) => !visibility)
        .map(({ id, author, created, body, renderedBody }) => ({
          id,
          author,
          at: created,
          mine: author.id === me.id,
          ...readMark(toMarkdown(body, renderedBody)),
        }));
    },
    add: (mark, markdown) => save("POST", "", mark, markdown),
    edit: ({ id }, mark, markdown) => save("PUT", `/${id}`, mark, markdown),

    // Only administrators may ask for another user's rights. Those who can be given the ticket are its team.
    canWrite: ({ id }) =>
      api.remember(`write ${key} ${id}`, async () => {
        const { rest, isCloud } = await edition();
        const query = { issueKey: key, [isCloud ? "accountId" : "username"]: id };
        const found =
          id === ""
            ? []
            : await api.get(`${rest}/user/assignable/search`, listOf(person), query).catch(unless(401, 403));
        return found?.some((each) => each.id === id);
      }),
  };
}
