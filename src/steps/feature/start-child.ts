// An increment becomes a ticket run.
import fs from "node:fs";
import { loadPipeline } from "../../config/pipelines.ts";
import type { Child } from "../../engine/feature/feature.ts";
import type { Ticket } from "../../engine/ticket.ts";
import { inert } from "../../git/forge-keywords.ts";
import { type Increment, type Plan, ticked } from "../../planning/plan.ts";
import type { StackBase } from "../../planning/schedule.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import { ServiceError } from "../../ports/hosting.ts";
import type { Run } from "../../run/context.ts";
import { createRuns } from "../../run/create.ts";
import { handOver } from "../../run/detach.ts";
import { BRIEF, trackerOf } from "../../run/hosting.ts";
import { childName } from "../../run/increments.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { pinTicket } from "../../run/pinned-ticket.ts";
import { readRecord } from "../../run/record.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { featureOf } from "./documents.ts";
import { commitFiles } from "./files.ts";
import { agreedCriteria, lacksCriteria, shapingForAll } from "./shaping.ts";
import { planAt } from "./survey.ts";
import { incrementTicket, ticketFile } from "./tickets.ts";

/** A tracker cannot be asked whether a request that got no reply made an issue, so a person is. */
async function mirrored(run: Run, { id, title }: Increment): Promise<string> {
  const file = ticketFile(run, id, "issue");
  const known = readIfThere(file);
  if (known === "") {
    throw new UserError(`an issue for increment ${id} was asked for, and no reply came`, {
      fix: `look for "${title}" on the tracker; write its id into ${file}, or delete that file if there is none`,
    });
  }
  if (known !== undefined) return known.trim();
  const tracker = await trackerOf(run, run.state.config, BRIEF);
  writeWhole(file, "");
  const text = fs.readFileSync(ticketFile(run, id), "utf8").replace(/^# .*\n+/, "");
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
  if (wanted === undefined) return incrementTicket(run, increment);
  const tracker = await trackerOf(run, run.state.config, BRIEF);
  const id = tracker.identify(wanted.toLowerCase() === "new" ? await mirrored(run, increment) : wanted);
  if (id === undefined)
    throw new UserError(`increment ${increment.id} names the ticket ${wanted}, which is nothing on the tracker`, {
      fix: "correct the plan",
    });
  const { ticket } = (await run.ports.hosting()).readIssue(await tracker.issue(id));
  // A task's "Expected: it fails" would pass for a criterion.
  return lacksCriteria(increment) ? { ...ticket, criteria: [] } : ticket;
}

/** Starts the increment's run, or adopts one that an earlier supervisor or an earlier run of this feature started. */
export async function startChild(
  run: Run,
  increment: Increment,
  onto: StackBase,
  { plan, commit: floor, isStack }: { plan: Plan; commit: string; isStack: boolean },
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
  const usual = await loadPipeline({ root: repo.root, assets }, increment.profile ?? config.profile, config);
  const agreed = lacksCriteria(increment) ? await agreedCriteria(run, increment) : undefined;
  const { pipeline, siblings } =
    lacksCriteria(increment) && !agreed
      ? await shapingForAll(run, usual, increment, plan.increments)
      : { pipeline: usual };
  const ticket = { ...(await ticketOf(run, increment)), ...(agreed && { criteria: agreed }) };
  const parent = {
    run: state.run,
    id: state.id,
    increment: id,
    pull: isStack,
    onto: onto.commit,
    paths,
    documents: [planFile, featureOf(state).paths.spec],
    siblings,
    isShaped: agreed && true,
    directives: state.directives.filter(({ role }) => role !== "planner").map(({ role, text }) => ({ role, text })),
  };
  const trust = { ...state.trust, base: state.trust?.base ?? state.base };
  const order = {
    config,
    fresh: isOurs,
    allowedPaths: [...state.consents.protected],
    pipeline,
    tickets: [{ name, ticket: await pinTicket(ticket, run.secrets), trust, partOf: state.partOf }],
    begin: () => Promise.resolve({ baseBranch: onto.branch, base, head, parent }),
  };
  handOver(run, repo, await createRuns(run, order, () => undefined));
  return child;
}
