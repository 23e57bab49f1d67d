import * as z from "zod";
import type { Thread } from "../../ports/thread.ts";
import { readMark, withVisibleMark } from "../hosting/marks.ts";
import { unless } from "../http/api.ts";
import { listOf, moment } from "../http/shapes.ts";
import { counted, type Jira, person } from "./client.ts";
import { toMarkdown } from "./documents.ts";

const comment = z.object({
  id: z.string(),
  author: person,
  created: moment,
  body: z.unknown(),
  renderedBody: z.unknown().optional(),
  visibility: z.unknown().optional(),
  jsdPublic: z.boolean().optional(),
  properties: listOf(z.object({ key: z.string(), value: z.unknown() })),
});

/** Service Management shows any other comment to the customer. Other projects pay it no heed. */
const INTERNAL = { key: "sd.public.comment", value: { internal: true } };

/** Cloud has a field for it. Data Center has only the property, whose value may be text. */
const isInternal = ({ jsdPublic, properties }: z.output<typeof comment>): boolean =>
  jsdPublic === false ||
  properties.some(({ key, value }) => key === INTERNAL.key && /"internal":"?true/.test(JSON.stringify(value)));

export function threadOf({ api, edition }: Jira, key: string): Thread {
  async function save(method: string, path: string, mark: string, markdown: string): Promise<void> {
    const { rest, richText } = await edition();
    await api.write(method, `${rest}/issue/${key}/comment${path}`, {
      body: richText(withVisibleMark(markdown, mark)),
      properties: [INTERNAL],
    });
  }
  return {
    async list() {
      const { rest, isCloud } = await edition();
      const me = await api.remember("me", () => api.get(`${rest}/myself`, person));
      const all = await counted(api, `${rest}/issue/${key}/comment`, "comments", comment, {
        orderBy: "created",
        expand: isCloud ? undefined : "renderedBody,properties",
      });
      return all.flatMap((each) => {
        const { id, author, created: at, body, renderedBody, visibility } = each;
        const said = readMark(toMarkdown(body, renderedBody));
        // What is for some eyes only must not reach a prompt or a record. gantry's own comments reach neither.
        const isPrivate = Boolean(visibility) || (isInternal(each) && said.mark === undefined);
        return isPrivate ? [] : [{ id, author, at, mine: author.id === me.id, ...said }];
      });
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
