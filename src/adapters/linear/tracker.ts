import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { UserError } from "../../system/errors.ts";
import { sameWord } from "../../system/text.ts";
import { mayComment, mayMove } from "../hosting/rights.ts";
import { unless } from "../http/api.ts";
import { listOf, moment, text, under, uploadAt } from "../http/shapes.ts";
import { connect, PAGE, person, USER } from "./client.ts";
import { ENDED, MOVE_ISSUE, moveIssue } from "./states.ts";
import { EDIT_COMMENT, threadOf, viewerOf } from "./thread.ts";

const ISSUE = `query($id: String!) { issue(id: $id) {
  identifier url title description createdAt trashed state { type } creator ${USER}
  labels(first: 100) { nodes { name } } attachments(first: 50) { nodes { title url } }
} }`;
const named = z.object({ name: z.string() });
const brief = z.object({
  identifier: z.string(),
  trashed: z.boolean().nullish(),
  state: z.object({ type: z.string() }),
});
const issue = brief.extend({
  url: z.string(),
  title: z.string(),
  description: text,
  createdAt: moment,
  creator: person,
  labels: under("nodes", named),
  attachments: under("nodes", z.object({ title: z.string(), url: z.string() })),
});

const LABELLED = `query($filter: IssueFilter!, $after: String) { issues(filter: $filter, first: 100, after: $after) {
  ${PAGE} nodes { identifier createdAt }
} }`;

const HISTORY = `query($id: String!, $after: String) { issue(id: $id) { history(first: 50, after: $after) {
  ${PAGE} nodes { createdAt updatedAt actor ${USER} addedLabels { name } updatedDescription toTitle }
} } }`;
const change = z.object({
  createdAt: moment,
  updatedAt: moment,
  actor: person,
  addedLabels: listOf(named),
  updatedDescription: z.boolean().nullish(),
  toTitle: text,
});

const RELATIONS = `query($id: String!, $after: String) { issue(id: $id) { inverseRelations(first: 50, after: $after) {
  ${PAGE} nodes { type issue { identifier trashed state { type } } }
} } }`;

const TEAM = "query($key: String!) { teams(filter: { key: { eqIgnoreCase: $key } }) { nodes { id } } }";
const CREATE = "mutation($input: IssueCreateInput!) { issueCreate(input: $input) { issue { identifier } } }";

/** Nothing has this id, so a mutation of it tries the right and changes nothing. */
const NOTHING = "00000000-0000-4000-8000-000000000000";

const isUnfinished = ({ state, trashed }: z.output<typeof brief>): boolean => !trashed && !ENDED.includes(state.type);

export function linearTracker(site: Site, patience: Patience): Tracker {
  const linear = connect(site, patience);
  const { api, uploads, query, mutate, pages } = linear;
  const { project, states, url: address = "https://linear.app" } = site.config.tracker ?? {};
  const read = async (id: string): Promise<z.output<typeof issue>> =>
    (await query(ISSUE, { id }, z.object({ issue }))).issue;

  async function ownTeam(): Promise<string> {
    const teams = z.object({ teams: under("nodes", z.object({ id: z.string() })) });
    const [team] =
      project === undefined
        ? []
        : (await api.remember(`team ${project}`, () => query(TEAM, { key: project }, teams))).teams;
    if (team) return team.id;
    throw new UserError(
      project === undefined ? "gantry does not know the Linear team" : `the token sees no team ${project} on Linear`,
      {
        fix: "set tracker.project to the team's key, such as ENG, in .gantry/config.yaml",
      },
    );
  }

  return {
    identify(reference) {
      const short = reference.startsWith(`${address.replace(/\/+$/, "")}/`)
        ? /\/issue\/([\w-]+)/.exec(reference)?.[1]
        : reference;
      const key = project === undefined ? short : short?.replace(/^#?(?=\d+$)/, `${project}-`);
      return /^[a-z\d]+-[1-9]\d*$/i.exec(key ?? "")?.[0].toUpperCase();
    },

    rights: () => [
      { to: "log in to Linear", attempt: () => viewerOf(linear) },
      mayComment(() => mutate(EDIT_COMMENT, { id: NOTHING, body: "." }).catch(unless(400, 404))),
      mayMove(() => mutate(MOVE_ISSUE, { id: NOTHING }).catch(unless(400, 404))),
    ],

    async issue(id) {
      const found = await read(id);
      const { identifier: key, url, title, description, creator: author, labels, attachments } = found;
      return {
        id: key,
        name: key,
        titlePrefix: key,
        url,
        title,
        author,
        text: description,
        open: isUnfinished(found),
        mention: `Ticket: [${key}](${url})`,
        labels: labels.map(({ name }) => name),
        attachments: attachments.map((each) => ({ name: each.title, url: each.url })),
      };
    },

    async download(link, limit) {
      const [path] = uploadAt(uploads, link, /^((?:\/[\da-f-]{36}){2,3})$/) ?? [];
      return path === undefined ? undefined : api.download(uploads + path, limit);
    },

    isOpen: async (id) => isUnfinished(await read(id)),
    thread: (id) => threadOf(linear, id),

    async labelled(label) {
      const filter = {
        team: { id: { eq: await ownTeam() } },
        labels: { some: { name: { eqIgnoreCase: label } } },
        state: { type: { nin: ENDED } },
      };
      const found = await pages(
        LABELLED,
        { filter },
        ["issues"],
        z.object({ identifier: z.string(), createdAt: moment }),
      );
      return found.sort((one, other) => one.createdAt - other.createdAt).map(({ identifier }) => identifier);
    },

    async labelling(id, label) {
      const has = (labels: { name: string }[]): boolean => labels.some(({ name }) => sameWord(name, label));
      const changes = await pages(HISTORY, { id }, ["issue", "history"], change);
      const [found] = changes
        .filter(({ addedLabels }) => has(addedLabels))
        .sort((one, other) => other.createdAt - one.createdAt);
      // Linear adds a person's later changes to their entry, so an entry's last update counts.
      const editedSince = (at: number): boolean =>
        changes.some(
          (each) => each !== found && each.updatedAt >= at && (each.updatedDescription === true || each.toTitle !== ""),
        );
      if (found) return { by: found.actor, at: found.createdAt, edited: editedSince(found.createdAt) };
      // What was done in an issue's first minutes counts as its creation, and is in no history.
      const { labels, creator: by, createdAt: at } = await read(id);
      return has(labels) ? { by, at, edited: editedSince(at) } : undefined;
    },

    async blockers(id) {
      const relation = z.object({ type: z.string(), issue: brief });
      return (await pages(RELATIONS, { id }, ["issue", "inverseRelations"], relation))
        .filter((each) => each.type === "blocks" && isUnfinished(each.issue))
        .map((each) => each.issue.identifier);
    },

    async create(title, description) {
      const created = z.object({ issueCreate: z.object({ issue: z.object({ identifier: z.string() }) }) });
      const input = { teamId: await ownTeam(), title, description };
      return (await query(CREATE, { input }, created)).issueCreate.issue.identifier;
    },

    move: (id, phase) => moveIssue(linear, id, phase, states?.[phase]),
  };
}
