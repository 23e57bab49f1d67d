// An increment becomes a ticket run.
import fs from "node:fs";
import path from "node:path";
import { loadPipeline } from "../../config/pipelines.ts";
import type { Child } from "../../engine/feature/feature.ts";
import type { Ticket } from "../../engine/ticket.ts";
import { inert } from "../../git/inert.ts";
import { specCriteria } from "../../planning/check-plan.ts";
import { parsePersonas, PERSONAS_FILE, storyId } from "../../planning/personas.ts";
import { type Increment, ticked } from "../../planning/plan.ts";
import type { StackBase } from "../../planning/schedule.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import { ServiceError } from "../../ports/hosting.ts";
import type { Run } from "../../run/context.ts";
import { createRuns } from "../../run/create.ts";
import { handOver } from "../../run/detach.ts";
import { BRIEF, trackerOf } from "../../run/hosting.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { pinTicket } from "../../run/pinned-ticket.ts";
import { readRecord } from "../../run/record.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { oneLine, safeName } from "../../system/text.ts";
import { fillTemplate } from "../template.ts";
import { featureOf, headStore } from "./documents.ts";
import { commitFiles } from "./files.ts";
import { planAt } from "./survey.ts";

export const childName = (feature: string, id: string): string => safeName(`${feature}-${id}`);
const fileOf = ({ files }: Run, id: string, ending: string): string =>
  path.join(files.folder, "tickets", `${id}.${ending}`);

/** Writes each increment's ticket as the plan now has it. A run whose ticket has changed goes through its steps again. */
export async function writeTickets(run: Run, increments: readonly Increment[]): Promise<void> {
  const { paths } = featureOf(run.state);
  const texts = await headStore(run).read([paths.spec, PERSONAS_FILE]);
  const criteria = specCriteria(texts.get(paths.spec) ?? "");
  const { stories } = parsePersonas(texts.get(PERSONAS_FILE) ?? "");
  for (const { id, title, text, covers, stories: named } of increments) {
    const ticket = fillTemplate(run.assets, "increment.md", {
      ...{ id, title, text, plan: paths.plan, spec: texts.has(paths.spec) && paths.spec },
      covers: criteria.filter((each) => covers.includes(each.id)).map((each) => oneLine(each.text)),
      stories: stories.filter((story) => named.map(storyId).includes(story.id)),
    });
    if (readIfThere(fileOf(run, id, "md")) !== ticket) writeWhole(fileOf(run, id, "md"), ticket);
  }
}

/** A tracker cannot be asked whether a request that got no reply made an issue, so a person is. */
async function mirrored(run: Run, { id, title }: Increment): Promise<string> {
  const file = fileOf(run, id, "issue");
  const known = readIfThere(file);
  if (known === "") {
    throw new UserError(`an issue for increment ${id} was asked for, and no reply came`, {
      fix: `look for "${title}" on the tracker; write its id into ${file}, or delete that file if there is none`,
    });
  }
  if (known !== undefined) return known.trim();
  const tracker = await trackerOf(run, run.state.config, BRIEF);
  writeWhole(file, "");
  const text = fs.readFileSync(fileOf(run, id, "md"), "utf8").replace(/^# .*\n+/, "");
  // The planner's words must notify nobody, and run no command of the forge's.
  const quiet = inert(text).replace(/^\/(?=\w)/gm, "\\/");
  const created = await tracker.create(inert(title), quiet).catch((error: unknown) => {
    if (!(error instanceof ServiceError && error.passing)) fs.rmSync(file);
    throw error;
  });
  writeWhole(file, created);
  return created;
}

async function ticketOf(run: Run, increment: Increment): Promise<Ticket> {
  const wanted = increment.ticket ?? (featureOf(run.state).mirror ? "new" : undefined);
  if (wanted === undefined) {
    const { ticket } = await run.ports.tracker.read(fileOf(run, increment.id, "md"));
    return { ...ticket, id: childName(run.state.run, increment.id), criteria: increment.criteria };
  }
  const tracker = await trackerOf(run, run.state.config, BRIEF);
  const id = tracker.identify(wanted.toLowerCase() === "new" ? await mirrored(run, increment) : wanted);
  if (id === undefined)
    throw new UserError(`increment ${increment.id} names the ticket ${wanted}, which is nothing on the tracker`, {
      fix: "correct the plan",
    });
  return (await run.ports.hosting()).readIssue(await tracker.issue(id)).ticket;
}

/** Starts the increment's run, or adopts one that an earlier supervisor or an earlier run of this feature started. */
export async function startChild(
  run: Run,
  increment: Increment,
  onto: StackBase,
  floor: string,
  isStack: boolean,
): Promise<Child> {
  const { state, repo, assets } = run;
  const { id, title, paths } = increment;
  const name = childName(state.run, id);
  const child: Child = { id, title, run: name, outcome: "started" };
  const files = runFiles(repo, name);
  const earlier = hasRecord(files) ? readRecord(files.record).state : undefined;
  const isOurs = earlier?.parent?.run === state.run;
  if (isOurs && (!earlier.cancelled || earlier.parent?.id === state.id)) return child;

  const base = onto.commit ?? floor;
  const planFile = featureOf(state).paths.plan;
  const text = (await textIn(commitStore(repo.git, base), planFile)) ?? "";
  const there = (await planAt(run, base))?.increments.find((each) => each.id === id);
  if (!there)
    throw new UserError(`the plan on ${onto.branch} has no increment ${id}`, {
      fix: `bring ${planFile} there up to date`,
    });
  // In the branch from its start, so that the box is ticked exactly where the work arrives.
  const head = await commitFiles(run, base, new Map([[planFile, ticked(text, there)]]), `Tick increment ${id}`);

  const config = {
    ...state.config,
    baseBranch: state.baseBranch,
    remote: { ...state.config.remote, branch: isStack && state.config.remote.branch },
  };
  const parent = { run: state.run, id: state.id, increment: id, pull: isStack, onto: onto.commit, paths };
  const order = {
    ...{ config, fresh: isOurs, allowedPaths: [...state.allowedPaths] },
    trust: { ...state.trust, base: state.trust?.base ?? state.base },
    pipeline: await loadPipeline({ root: repo.root, assets }, increment.profile ?? config.profile, config),
    tickets: [{ name, ticket: await pinTicket(await ticketOf(run, increment), run.secrets) }],
    begin: () => Promise.resolve({ baseBranch: onto.branch, base, head, parent }),
  };
  handOver(run, repo, await createRuns(run, order, () => undefined));
  return child;
}
