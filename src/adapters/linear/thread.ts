import * as z from "zod";
import type { Person, Thread } from "../../ports/thread.ts";
import { readMark, withVisibleMark } from "../hosting/marks.ts";
import { unless } from "../http/api.ts";
import { moment } from "../http/shapes.ts";
import { type Linear, PAGE, person, USER } from "./client.ts";

const COMMENTS = `query($id: String!, $after: String) { issue(id: $id) { comments(first: 100, after: $after) {
  ${PAGE} nodes { id body createdAt user ${USER} }
} } }`;
const comment = z.object({ id: z.string(), body: z.string(), createdAt: moment, user: person });

const ADD = "mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }";
export const EDIT_COMMENT = `mutation($id: String!, $body: String!) { commentUpdate(id: $id, input: { body: $body }) { success } }`;

const MEMBER = "query($id: String!) { user(id: $id) { active guest app } }";
const member = z.object({ user: z.object({ active: z.boolean(), guest: z.boolean(), app: z.boolean() }) });

export const viewerOf = ({ api, query }: Linear): Promise<Person> =>
  api.remember("me", async () => (await query(`query { viewer ${USER} }`, {}, z.object({ viewer: person }))).viewer);

export function threadOf(linear: Linear, key: string): Thread {
  const { api, query, mutate, pages } = linear;
  return {
    async list() {
      const me = await viewerOf(linear);
      return (await pages(COMMENTS, { id: key }, ["issue", "comments"], comment))
        .map(({ id, body, createdAt: at, user: author }) => ({
          id,
          author,
          at,
          mine: author.id === me.id,
          ...readMark(body),
        }))
        .sort((one, other) => one.at - other.at);
    },
    add: (mark, markdown) => mutate(ADD, { input: { issueId: key, body: withVisibleMark(markdown, mark) } }),
    edit: ({ id }, mark, markdown) => mutate(EDIT_COMMENT, { id, body: withVisibleMark(markdown, mark) }),

    // Every member can edit an issue. Guests are outsiders, and an app may be passing a stranger's words on.
    canWrite: ({ id }) =>
      api.remember(`write ${id}`, async () => {
        const found = id === "" ? undefined : await query(MEMBER, { id }, member).catch(unless(404));
        return found !== undefined && found.user.active && !found.user.guest && !found.user.app;
      }),
  };
}
