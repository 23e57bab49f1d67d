// Azure Boards: a ticket is a work item, and its labels are its tags.
import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Comment, Thread } from "../../ports/thread.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { sameWord } from "../../system/text.ts";
import { readMark, withVisibleMark } from "../hosting/marks.ts";
import { htmlToMarkdown, withCriteria } from "../hosting/rich-text.ts";
import { mayComment } from "../hosting/rights.ts";
import { listOf, moment, text, under, uploadAt } from "../http/shapes.ts";
import { type Azure, connect, person, preview, skipping } from "./client.ts";

const DESCRIPTION = "System.Description";
const STEPS = "Microsoft.VSTS.TCM.ReproSteps";
const CRITERIA = "Microsoft.VSTS.Common.AcceptanceCriteria";
const JSON_PATCH = { type: "application/json-patch+json" };

const workItem = z.object({
  id: z.number(),
  fields: z.object({
    "System.Title": z.string(),
    "System.State": z.string(),
    "System.WorkItemType": z.string(),
    "System.TeamProject": z.string(),
    "System.Tags": text,
    "System.CreatedBy": person,
    [DESCRIPTION]: text,
    [STEPS]: text,
    [CRITERIA]: text,
  }),
  multilineFieldsFormat: z.record(z.string(), z.string()).optional(),
  relations: listOf(z.object({ rel: z.string(), url: z.string(), attributes: z.object({ name: text }).optional() })),
});
type WorkItem = z.output<typeof workItem>;

const update = z.object({
  revisedBy: person,
  fields: z
    .record(z.string(), z.object({ oldValue: z.unknown().optional(), newValue: z.unknown().optional() }))
    .default({}),
});

const tagsIn = (tags: unknown): string[] =>
  typeof tags === "string"
    ? tags
        .split(";")
        .map((tag) => tag.trim())
        .filter(Boolean)
    : [];

function textOf({ fields, multilineFieldsFormat }: WorkItem): string {
  const read = (name: typeof DESCRIPTION | typeof STEPS | typeof CRITERIA): string =>
    sameWord(multilineFieldsFormat?.[name], "markdown") ? fields[name] : htmlToMarkdown(fields[name]);
  return withCriteria([read(DESCRIPTION), read(STEPS)].filter(Boolean).join("\n\n"), read(CRITERIA));
}

function threadOf({ api, project, me, canWrite }: Azure, id: string): Thread {
  const path = `${project}/_apis/wit/workItems/${id}/comments`;
  const comment = z.object({ id: z.number(), createdBy: person, createdDate: moment, text, format: text });
  const page = z.object({ comments: listOf(comment), continuationToken: z.string().nullish() });
  const asMarkdown = { query: { format: "markdown", ...preview(4) } };
  return {
    canWrite,
    async list() {
      const self = await me();
      const all: Comment[] = [];
      let continuationToken: string | undefined;
      do {
        const found = await api.get(path, page, { order: "asc", continuationToken, ...preview(4) });
        for (const { id, createdBy: author, createdDate: at, text, format } of found.comments)
          all.push({
            id: String(id),
            author,
            at,
            mine: author.id === self.id,
            ...readMark(format === "markdown" ? text : htmlToMarkdown(text)),
          });
        continuationToken = found.continuationToken ?? undefined;
      } while (continuationToken !== undefined);
      return all;
    },
    add: (mark, markdown) => api.write("POST", path, { text: withVisibleMark(markdown, mark) }, asMarkdown),
    edit: (old, mark, markdown) =>
      api.write("PATCH", `${path}/${old.id}`, { text: withVisibleMark(markdown, mark) }, asMarkdown),
  };
}

export function azureTracker(site: Site, patience: Patience): Tracker {
  const azure = connect(site, patience);
  const { api, project } = azure;
  const pathOf = (id: string): string => `/_apis/wit/workItems/${id}`;
  const read = (id: string): Promise<WorkItem> => api.get(pathOf(id), workItem, { $expand: "relations" });

  /** Each process names its states in its own way, but puts them in fixed categories. */
  async function isOpen({ fields }: WorkItem): Promise<boolean> {
    const path = `/${encodeURIComponent(fields["System.TeamProject"])}/_apis/wit/workItemTypes/${encodeURIComponent(fields["System.WorkItemType"])}/states`;
    const states = await api.remember(path, () =>
      api.get(path, under("value", z.object({ name: z.string(), category: z.string() }))),
    );
    return !["Completed", "Removed"].includes(
      states.find(({ name }) => name === fields["System.State"])?.category ?? "",
    );
  }
  async function stillOpen(ids: string[]): Promise<string[]> {
    const open: string[] = [];
    for (const id of ids) if (await isOpen(await read(id))) open.push(id);
    return open;
  }

  return {
    identify(reference) {
      const short = reference.startsWith(`${azure.url}/`)
        ? /\/_workitems\/edit\/(\d+)/.exec(reference)?.[1]
        : reference;
      return /^(?:AB#|#)?0*([1-9]\d{0,9})$/.exec(short ?? "")?.[1];
    },

    rights: (id) =>
      id === undefined
        ? []
        : [mayComment(() => api.tryPost(`${project}/_apis/wit/workItems/${id}/comments`, preview(4)))],

    async download(link, limit) {
      const [id] = uploadAt(azure.url, link, /\/_apis\/wit\/attachments\/([\da-f-]{36})$/) ?? [];
      return id === undefined ? undefined : api.download(`/_apis/wit/attachments/${id}`, limit);
    },

    async issue(id) {
      const item = await read(id);
      const { fields } = item;
      return {
        id,
        name: id,
        mention: `Work item #${id}`,
        attachments: item.relations.flatMap(({ rel, url, attributes }) =>
          rel === "AttachedFile" ? [{ name: attributes?.name ?? "", url }] : [],
        ),
        url: `${azure.url}${project}/_workitems/edit/${id}`,
        title: fields["System.Title"],
        text: textOf(item),
        open: await isOpen(item),
        labels: tagsIn(fields["System.Tags"]),
        author: fields["System.CreatedBy"],
      };
    },

    isOpen: async (id) => isOpen(await read(id)),
    thread: (id) => threadOf(azure, id),

    async labelled(label) {
      const tagged = `[System.Tags] CONTAINS '${label.replaceAll("'", "''")}'`;
      const unfinished = "[System.State] NOT IN ('Closed', 'Done', 'Removed')";
      const query = `SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project AND ${tagged} AND ${unfinished} ORDER BY [System.Id]`;
      const found = await api.post(
        `${project}/_apis/wit/wiql`,
        { query },
        under("workItems", z.object({ id: z.number() })),
        { repeatable: true },
      );
      return stillOpen(found.map(({ id }) => String(id)));
    },

    async labelling(id, label) {
      const has = (tags: unknown): boolean => tagsIn(tags).some((tag) => sameWord(tag, label));
      const updates = await skipping(api, `${pathOf(id)}/updates`, update);
      const index = updates.findLastIndex(
        ({ fields }) => has(fields["System.Tags"]?.newValue) && !has(fields["System.Tags"]?.oldValue),
      );
      const [found, ...later] = index === -1 ? [] : updates.slice(index);
      if (!found) return undefined;
      const edited = later.some(({ fields }) =>
        ["System.Title", DESCRIPTION, STEPS, CRITERIA].some((name) => name in fields),
      );
      return { by: found.revisedBy, at: Date.parse(String(found.fields["System.ChangedDate"]?.newValue)), edited };
    },

    async blockers(id) {
      const before = (await read(id)).relations.filter(({ rel }) => rel === "System.LinkTypes.Dependency-Reverse");
      return stillOpen(before.map(({ url }) => url.slice(url.lastIndexOf("/") + 1)));
    },

    async create(title, markdown) {
      const patch = [
        { op: "add", path: "/fields/System.Title", value: title },
        { op: "add", path: `/fields/${DESCRIPTION}`, value: markdown },
        { op: "add", path: `/multilineFieldsFormat/${DESCRIPTION}`, value: "Markdown" },
      ];
      return String((await api.post(`${project}/_apis/wit/workItems/$Task`, patch, workItem, JSON_PATCH)).id);
    },

    async move(id, phase) {
      const value = site.config.tracker?.states?.[phase];
      if (value !== undefined)
        await api.write("PATCH", pathOf(id), [{ op: "add", path: "/fields/System.State", value }], JSON_PATCH);
    },
  };
}
