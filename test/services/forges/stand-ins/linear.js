// A stand-in for Linear. Each request is validated and executed against Linear's GraphQL schema.
import { createRequire } from "node:module";
import { DESCRIPTIONS } from "../install.mjs";
import { USERS } from "./hub.js";
import { linearSchema } from "./linear-schema.js";
import { forFiles, found, Refusal, TOKEN } from "./server.js";

const TYPES = { Done: "completed", "In Review": "started", "In Progress": "started", "To Do": "unstarted" };
const STATES = Object.entries(TYPES).map(([name, type], index) => ({ id: name, name, type, position: -index }));
const WORKSPACE = "11111111-1111-4111-8111-111111111111";

let schema;

function routes(hub, url) {
  const known = (value, what) => {
    if (value === undefined) throw new Refusal(400, `Entity not found: ${what}`);
    return value;
  };
  const issueAt = (key) => known(hub.issues.get(Number(key.replace("SHOP-", ""))), "Issue");
  const user = (name) => ({
    id: `id-${name}`,
    displayName: name,
    active: true,
    app: false,
    guest: !known(USERS[name], "User").writes,
  });
  /** Newest first, as Linear gives them, and two to a page. */
  const paged =
    (list) =>
    ({ after }) => {
      const from = Number(after ?? 0);
      const pageInfo = { hasNextPage: list().length > from + 2, endCursor: String(from + 2) };
      return {
        nodes: list()
          .reverse()
          .slice(from, from + 2),
        pageInfo,
      };
    };
  const issue = (each) => ({
    identifier: `SHOP-${each.number}`,
    url: `${url}/team/issue/SHOP-${each.number}/a-title`,
    createdAt: each.at,
    title: each.title,
    description: each.text || null,
    creator: user(each.by),
    state: STATES.find(({ name }) => name === each.state),
    team: { states: { nodes: STATES } },
    labels: { nodes: each.labels.map((name) => ({ name })) },
    attachments: { nodes: (each.uploads ?? []).map(({ name, url }) => ({ title: name, url })) },
    comments: paged(() =>
      each.comments.map(({ id, by, text, at }) => ({ id, body: text, createdAt: at, user: by && user(by) })),
    ),
    history: paged(() =>
      each.events.map(({ by, at, label }) => ({
        createdAt: at,
        updatedAt: at,
        actor: user(by),
        ...(label ? { addedLabels: [{ name: label }] } : { updatedDescription: true }),
      })),
    ),
    inverseRelations: paged(() =>
      each.blockedBy.map((other) => ({ type: "blocks", issue: issue(hub.issues.get(other)) })),
    ),
  });
  const done = { success: true };
  const rootValue = {
    viewer: user("bot"),
    user: ({ id }) => user(id.replace("id-", "")),
    teams: ({ filter }) => ({ nodes: filter.key.eqIgnoreCase === "SHOP" ? [{ id: "id-team" }] : [] }),
    issue: ({ id }) => issue(issueAt(id)),
    issues: ({ filter, after }) =>
      paged(() =>
        [...hub.issues.values()]
          .filter(
            ({ labels }) => filter.team.id.eq === "id-team" && labels.includes(filter.labels.some.name.eqIgnoreCase),
          )
          .filter(({ state }) => !filter.state.type.nin.includes(TYPES[state]))
          .map(issue),
      )({ after }),
    issueCreate: ({ input }) => ({
      issue: issue(hub.issues.get(hub.openIssue({ title: input.title, text: input.description, by: "bot" }))),
    }),
    issueUpdate: ({ id, input }) => ((issueAt(id).state = input.stateId), done),
    commentCreate: ({ input }) => (hub.say("bot", issueAt(input.issueId).number, input.body), done),
    commentUpdate: ({ id, input }) => ((known(hub.comment(id), "Comment").text = input.body), done),
  };

  return {
    async "POST /graphql"({ body }) {
      const { buildSchema, graphql } = createRequire(`${DESCRIPTIONS}/`)("graphql");
      schema ??= buildSchema(linearSchema(), { assumeValid: true });
      return graphql({ schema, source: body.query, variableValues: body.variables, rootValue });
    },
    [`GET /${WORKSPACE}/{folder}/{id}`]: forFiles(({ id }) => found(hub.fileIn(id))),
  };
}

export const linear = {
  name: "Linear",
  prefix: "",
  authorization: TOKEN,
  routes,
  linkTo: (url, id) => `${url}/${WORKSPACE}/${WORKSPACE}/${id}`,
  errorStatus: 400,
  error: (message, status = 403) => ({
    errors: [{ message, extensions: { type: { 401: "authentication error", 403: "forbidden" }[status] } }],
  }),
  misfits: ({ reply }) =>
    (reply.errors ?? []).filter(({ originalError }) => !(originalError instanceof Refusal)).map(String),
  settings: (url) => ({
    config: { forge: {}, tracker: { type: "linear", url, api: url, project: "SHOP" } },
    env: { LINEAR_API_KEY: TOKEN },
    reference: (number) => `SHOP-${number}`,
  }),
};
