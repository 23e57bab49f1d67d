// A stand-in for Jira Cloud or Data Center, held against the types of the jira.js client library.
import { digitsOf, USERS } from "./hub.js";
import { forFiles, found, Refusal, TOKEN } from "./server.js";
import { typeMisfits } from "./types.js";

const CATEGORIES = { "To Do": "new", "In Progress": "indeterminate", "In Review": "indeterminate", Done: "done" };
const FIELD = "customfield_10100";

const paragraphs = (text) => ({
  type: "doc",
  version: 1,
  content: text
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ type: "paragraph", content: [{ type: "text", text: line }] })),
});
/** As much of wiki markup as gantry writes. */
const rendered = (wiki) =>
  wiki
    .split("\n")
    .filter(Boolean)
    .map((line) => `<p>${line.replaceAll("<", "&lt;")}</p>`)
    .join("");

const routesFor = (isCloud) => (hub) => {
  const rest = `/rest/api/${isCloud ? 3 : 2}`;
  const issueAt = (key) => found(hub.issues.get(Number(key.replace("SHOP-", ""))));
  const user = (name) => ({ displayName: name, ...(isCloud ? { accountId: `id-${name}` } : { name }) });
  const rich = (text) => (isCloud && typeof text === "string" ? paragraphs(text) : text);
  const status = (name) => ({ name, statusCategory: { key: CATEGORIES[name] } });
  const comment = ({ id, by, text, at, isInternal = false }) => ({
    id: String(id),
    ...(isCloud
      ? { jsdPublic: !isInternal }
      : { properties: [{ key: "sd.public.comment", value: { internal: isInternal } }] }),
    author: user(by),
    created: at,
    ...(isCloud ? { body: rich(text) } : { body: text, renderedBody: rendered(text) }),
  });
  const histories = ({ events }) =>
    events.map(({ by, at, label }) => ({
      author: user(by),
      created: at,
      items: [label ? { field: "labels", fromString: "", toString: label } : { field: "description" }],
    }));
  const labelled = (jql) =>
    [...hub.issues.values()]
      .filter(({ open, labels }) => open && labels.includes(/labels = "(.*?)"/.exec(jql)[1]))
      .map(({ number }) => ({ key: `SHOP-${number}` }));
  const counted = (key, list, { query, size }) => ({
    total: list.length,
    [key]: list.slice(Number(query.startAt), Number(query.startAt) + size),
  });
  function sent(body) {
    if (isCloud !== (body?.type === "doc")) throw new Refusal(400, "Comment body is not valid!");
    return body;
  }

  return {
    "GET /rest/api/2/serverInfo": {
      gives: "ServerInformation",
      handle: () => ({ deploymentType: isCloud ? "Cloud" : "Server" }),
    },
    [`GET ${rest}/myself`]: { gives: "User", handle: () => user("bot") },
    [`GET ${rest}/mypermissions`]: {
      gives: "Permissions",
      asks: "GetMyPermissions",
      handle: ({ query: { permissions: name } }) => ({
        permissions: { [name]: { havePermission: name !== hub.lacks } },
      }),
    },
    [isCloud ? `GET ${rest}/attachment/content/{id}` : "GET /secure/attachment/{id}/{name}"]: forFiles(({ id }) =>
      found(hub.fileIn(id)),
    ),
    [`GET ${rest}/field`]: {
      gives: "FieldDetails",
      handle: () => [
        { id: "summary", name: "Summary" },
        { id: FIELD, name: "Acceptance Criteria" },
      ],
    },
    [`GET ${rest}/user/assignable/search`]: {
      gives: "User",
      asks: "FindAssignableUsers",
      handle: ({ query }) =>
        Object.keys(USERS)
          .filter((name) => USERS[name].writes && (query.accountId === `id-${name}` || query.username === name))
          .map(user),
    },
    [`GET ${rest}/issue/{key}`]: {
      gives: "Issue",
      handle({ key, query }) {
        const each = issueAt(key);
        const links = each.blockedBy.map((other) => ({
          type: { name: "Blocks", inward: "is blocked by" },
          inwardIssue: { key: `SHOP-${other}`, fields: { status: status(hub.issues.get(other).state) } },
        }));
        const all = {
          summary: each.title,
          status: status(each.state),
          labels: each.labels,
          reporter: user(each.by),
          creator: user(each.by),
          created: each.at,
          issuelinks: links,
          description: rich(each.text),
          [FIELD]: each.criteria,
          attachment: each.uploads?.map(({ name, url }) => ({ filename: name, content: url })),
        };
        return {
          key,
          fields: Object.fromEntries(query.fields.split(",").map((name) => [name, all[name]])),
          renderedFields:
            query.expand === "renderedFields" ? { description: each.html ?? rendered(each.text) } : undefined,
          changelog: query.expand === "changelog" ? { histories: histories(each) } : undefined,
        };
      },
    },
    [`POST ${rest}/issue`]: {
      gives: "CreatedIssue",
      takes: "CreateIssue",
      handle: ({ body: { fields } }) => ({
        key: `SHOP-${hub.openIssue({ title: fields.summary, text: sent(fields.description), by: "bot" })}`,
      }),
    },
    [`GET ${rest}/issue/{key}/comment`]: {
      gives: "PageOfComments",
      asks: "GetComments",
      handle: (call) => counted("comments", issueAt(call.key).comments.map(comment), call),
    },
    [`POST ${rest}/issue/{key}/comment`]: {
      takes: "Comment",
      handle({ key, body }) {
        const isInternal = body.properties?.some((each) => each.key === "sd.public.comment" && each.value.internal);
        issueAt(key).comments.push(hub.note("bot", sent(body.body), { isInternal }));
        return {};
      },
    },
    [`PUT ${rest}/issue/{key}/comment/{id}`]: {
      takes: "Comment",
      handle: ({ id, body }) => comment(Object.assign(found(hub.comment(id)), { text: sent(body.body) })),
    },
    [`GET ${rest}/issue/{key}/transitions`]: {
      gives: "Transitions",
      handle: () => ({ transitions: Object.keys(CATEGORIES).map((name) => ({ id: name, to: status(name) })) }),
    },
    [`POST ${rest}/issue/{key}/transitions`]: {
      takes: "DoTransition",
      handle: ({ key, body }) => void (issueAt(key).state = body.transition.id),
    },
    ...(isCloud
      ? {
          [`GET ${rest}/issue/{key}/changelog`]: {
            gives: "PageChangelog",
            asks: "GetChangeLogs",
            handle: (call) => counted("values", histories(issueAt(call.key)), call),
          },
          [`GET ${rest}/search/jql`]: {
            gives: "SearchAndReconcileResults",
            handle({ query, size }) {
              const from = Number(query.nextPageToken ?? 0);
              const all = labelled(query.jql);
              return {
                issues: all.slice(from, from + size),
                nextPageToken: all.length > from + size ? String(from + size) : undefined,
              };
            },
          },
        }
      : {
          [`GET ${rest}/search`]: {
            gives: "SearchResults",
            handle: (call) => counted("issues", labelled(call.query.jql), call),
          },
        }),
  };
};

function jiraService(name, version, authorization, env) {
  const folder = `jira.js/dist/esm/types/version${version}`;
  // Custom fields have no type, and the library takes a comment's text under another name.
  const undescribed = new RegExp(`^(${FIELD}${version === 2 ? "|body" : ""})$`);
  return {
    name,
    prefix: "",
    authorization,
    routes: routesFor(version === 3),
    linkTo: (url, id, file) =>
      version === 3
        ? `${url}/rest/api/3/attachment/content/${digitsOf(id)}`
        : `${url}/secure/attachment/${digitsOf(id)}/${encodeURIComponent(file)}`,
    // Cloud does not refuse a token that has expired.
    asStranger:
      version === 3 && ((headers) => ((headers["x-seraph-loginreason"] = "AUTHENTICATED_FAILED"), { issues: [] })),
    error: (message) => ({ errorMessages: [message], errors: {} }),
    misfits: typeMisfits([`${folder}/models/index.d.ts`, `${folder}/parameters/index.d.ts`], { undescribed }),
    settings: (url) => ({
      config: { forge: {}, tracker: { type: "jira", url, project: "SHOP" } },
      env,
      reference: (number) => `SHOP-${number}`,
    }),
  };
}

const basic = `Basic ${Buffer.from(`bot@example.com:${TOKEN}`).toString("base64")}`;
export const jiraCloud = jiraService("Jira Cloud", 3, basic, { JIRA_EMAIL: "bot@example.com", JIRA_API_TOKEN: TOKEN });
export const jiraDataCenter = jiraService("Jira Data Center", 2, `Bearer ${TOKEN}`, { JIRA_API_TOKEN: TOKEN });
