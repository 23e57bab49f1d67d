import * as z from "zod";
import { type Patience, ServiceError, type Site } from "../../ports/hosting.ts";
import type { Phase, Tracker } from "../../ports/tracker.ts";
import { UserError } from "../../system/errors.ts";
import { sameWord } from "../../system/text.ts";
import { withCriteria } from "../hosting/rich-text.ts";
import { mayComment, mayMove } from "../hosting/rights.ts";
import { listOf, moment, text, uploadAt } from "../http/shapes.ts";
import { connect, counted, type Jira, person } from "./client.ts";
import { toMarkdown } from "./documents.ts";
import { threadOf } from "./thread.ts";

const keyed = z.object({ key: z.string() });
const status = z.object({ name: z.string(), statusCategory: keyed });
type Status = z.output<typeof status>;
const link = z.object({
  type: z.object({ name: text, inward: text }),
  inwardIssue: keyed.extend({ fields: z.object({ status }) }).optional(),
});
const issue = keyed.extend({
  fields: z.looseObject({
    summary: z.string(),
    status,
    labels: listOf(z.string()),
    reporter: person,
    issuelinks: listOf(link),
  }),
  renderedFields: z.record(z.string(), z.unknown()).nullish(),
});
const change = z.object({
  field: z.string(),
  fieldId: text,
  fromString: text,
  toString: z.unknown().transform((value) => (typeof value === "string" ? value : "")),
});
const history = z.object({ author: person, created: moment, items: listOf(change) });
const field = z.object({ id: z.string(), name: z.string() });

/** Where the configuration names no state, the workflow's categories say which is meant. */
const USUAL: Record<Phase, (to: Status, from: Status) => boolean> = {
  started: (to, from) =>
    from.statusCategory.key === "new" &&
    to.statusCategory.key === "indeterminate" &&
    !/review|block|hold|wait/i.test(to.name),
  ready: (to, from) => from.statusCategory.key !== "done" && /review/i.test(to.name) && !/review/i.test(from.name),
  merged: (to, from) => from.statusCategory.key !== "done" && /^(done|resolved|closed)$/i.test(to.name),
};

async function search({ api, edition }: Jira, jql: string): Promise<string[]> {
  const { isCloud, rest } = await edition();
  if (!isCloud)
    return (await counted(api, `${rest}/search`, "issues", keyed, { jql, fields: "key" })).map(({ key }) => key);
  const keys: string[] = [];
  let nextPageToken: string | undefined;
  do {
    const page = z.object({ issues: listOf(keyed), nextPageToken: z.string().nullish() });
    const found = await api.get(`${rest}/search/jql`, page, { jql, fields: "key", maxResults: 100, nextPageToken });
    keys.push(...found.issues.map(({ key }) => key));
    nextPageToken = found.nextPageToken ?? undefined;
  } while (nextPageToken !== undefined);
  return keys;
}

async function historyOf({ api, edition }: Jira, key: string): Promise<z.output<typeof history>[]> {
  const { isCloud, rest } = await edition();
  if (isCloud) return counted(api, `${rest}/issue/${key}/changelog`, "values", history);
  const whole = z.object({ changelog: z.object({ histories: listOf(history) }) });
  return (await api.get(`${rest}/issue/${key}`, whole, { fields: "key", expand: "changelog" })).changelog.histories;
}

export function jiraTracker(site: Site, patience: Patience): Tracker {
  const jira = connect(site, patience);
  const { api, url, edition } = jira;
  const { project, criteriaField, states } = site.config.tracker ?? {};

  function ownProject(): string {
    if (project !== undefined) return project;
    throw new UserError("gantry does not know the Jira project", {
      fix: "set tracker.project to its key in .gantry/config.yaml",
    });
  }

  /** Each project may have a field of its own by that name. */
  async function criteriaFields(): Promise<z.output<typeof field>[]> {
    const all = await api.remember("fields", async () => api.get(`${(await edition()).rest}/field`, listOf(field)));
    const found = all.filter(
      ({ id, name }) => id === criteriaField || sameWord(name, criteriaField ?? "Acceptance criteria"),
    );
    if (found.length > 0 || criteriaField === undefined) return found;
    throw new UserError(`Jira has no field ${criteriaField}`, {
      fix: "correct tracker.criteriaField in .gantry/config.yaml",
    });
  }

  async function read(key: string, more: string[] = []): Promise<z.output<typeof issue>> {
    const { rest, isCloud } = await edition();
    const fields = ["summary", "status", "labels", "reporter", "issuelinks", ...more].join(",");
    return api.get(`${rest}/issue/${key}`, issue, { fields, expand: isCloud ? undefined : "renderedFields" });
  }

  async function demand(issueKey: string, permission: string): Promise<void> {
    const answer = z.object({ permissions: z.record(z.string(), z.object({ havePermission: z.boolean() })) });
    const found = await api.get(`${(await edition()).rest}/mypermissions`, answer, {
      issueKey,
      permissions: permission,
    });
    if (found.permissions[permission]?.havePermission !== false) return;
    throw new ServiceError(`Jira gives its user no ${permission}`, {
      status: 403,
      fix: "have the project's administrator grant that permission",
    });
  }

  return {
    identify(reference) {
      const short = reference.startsWith(`${url}/`)
        ? /(?:\/browse\/|[?&]selectedIssue=)([\w-]+)/.exec(reference)?.[1]
        : reference;
      const key = project === undefined ? short : short?.replace(/^#?(?=\d+$)/, `${project}-`);
      return /^[a-z]\w+-[1-9]\d*$/i.exec(key ?? "")?.[0].toUpperCase();
    },

    async issue(id) {
      const criteria = (await criteriaFields()).map((each) => each.id);
      const { key, fields, renderedFields } = await read(id, ["description", "attachment", ...criteria]);
      const attached = z
        .array(z.object({ filename: z.string(), content: z.string() }))
        .safeParse(fields.attachment).data;
      const markdown = (name: string): string => toMarkdown(fields[name], renderedFields?.[name]);
      return {
        id: key,
        name: key,
        titlePrefix: key,
        attachments: attached?.map(({ filename, content }) => ({ name: filename, url: content })),
        url: `${url}/browse/${key}`,
        mention: `Ticket: [${key}](${url}/browse/${key})`,
        title: fields.summary,
        open: fields.status.statusCategory.key !== "done",
        labels: fields.labels,
        author: fields.reporter,
        text: withCriteria(markdown("description"), criteria.map(markdown).filter(Boolean).join("\n\n")),
      };
    },

    rights: (key) => [
      { to: "log in to Jira", attempt: async () => api.get(`${(await edition()).rest}/myself`, person) },
      ...(key === undefined
        ? []
        : [mayComment(() => demand(key, "ADD_COMMENTS")), mayMove(() => demand(key, "TRANSITION_ISSUES"))]),
    ],

    async download(link, limit) {
      const shape = /(\/(?:rest\/api\/\d\/attachment\/content\/\d+|secure\/attachment\/\d+\/[^/]*))$/;
      const [path] = uploadAt(url, link, shape) ?? uploadAt(site.config.tracker?.api ?? url, link, shape) ?? [];
      return path === undefined ? undefined : api.download(path, limit);
    },

    isOpen: async (key) => (await read(key)).fields.status.statusCategory.key !== "done",
    thread: (key) => threadOf(jira, key),
    labelled: async (label) =>
      search(
        jira,
        `project = ${JSON.stringify(ownProject())} AND labels = ${JSON.stringify(label)} AND statusCategory != Done ORDER BY created ASC`,
      ),

    async labelling(key, label) {
      const has = (labels: string): boolean => labels.split(" ").some((each) => sameWord(each, label));
      const changes = await historyOf(jira, key);
      const index = changes.findLastIndex(({ items }) =>
        items.some((item) => item.field === "labels" && has(item.toString) && !has(item.fromString)),
      );
      const texts = ["summary", "description", ...(await criteriaFields()).map(({ name }) => name)];
      const edited = changes.slice(index + 1).some(({ items }) => items.some((item) => texts.includes(item.field)));
      const found = changes[index];
      if (found) return { by: found.author, at: found.created, edited };
      // A label that the ticket was created with is in no history. Unlike its reporter, its creator cannot be changed.
      const { fields } = await read(key, ["creator", "created"]);
      const birth = z.object({ creator: person, created: moment }).parse(fields);
      return has(fields.labels.join(" ")) ? { by: birth.creator, at: birth.created, edited } : undefined;
    },

    async blockers(key) {
      const links = (await read(key)).fields.issuelinks.filter(
        ({ type }) => type.name === "Blocks" || /blocked by/i.test(type.inward),
      );
      return links.flatMap(({ inwardIssue }) =>
        inwardIssue && inwardIssue.fields.status.statusCategory.key !== "done" ? [inwardIssue.key] : [],
      );
    },

    async create(summary, markdown) {
      const { rest, richText } = await edition();
      const fields = {
        project: { key: ownProject() },
        issuetype: { name: "Task" },
        summary,
        description: richText(markdown),
      };
      return (await api.post(`${rest}/issue`, { fields }, keyed)).key;
    },

    async move(key, phase) {
      const wanted = states?.[phase];
      const from = (await read(key)).fields.status;
      if (sameWord(wanted, from.name)) return;
      const path = `${(await edition()).rest}/issue/${key}/transitions`;
      const { transitions } = await api.get(
        path,
        z.object({ transitions: listOf(z.object({ id: z.string(), to: status })) }),
      );
      const found = transitions.find(({ to }) =>
        wanted === undefined ? USUAL[phase](to, from) : sameWord(wanted, to.name),
      );
      if (found) return api.write("POST", path, { transition: { id: found.id } });
      if (wanted === undefined) return;
      throw new UserError(`${key} cannot move from ${from.name} to ${wanted}`, {
        why: `its workflow leads to: ${transitions.map(({ to }) => to.name).join(", ")}`,
        fix: `correct tracker.states.${phase} in .gantry/config.yaml`,
      });
    },
  };
}
