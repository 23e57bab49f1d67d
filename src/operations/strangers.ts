// Work that anybody could have written: a fork's PR, or an issue by somebody who may not write to the repository.
import type { Config } from "../config/schema.ts";
import { remoteOfConfig } from "../config/sections/runner.ts";
import type { Trust } from "../engine/events.ts";
import type { Ticket } from "../engine/ticket.ts";
import type { Pull } from "../ports/forge.ts";
import type { Services } from "../run/context.ts";
import { BRIEF, trackerOf } from "../run/hosting.ts";
import { UserError } from "../system/errors.ts";
import { findSandbox } from "../workspace/sandbox/choose.ts";
import type { Caller } from "./caller.ts";

interface Work {
  config: Config;
  tickets: readonly Ticket[];
  pull?: Pull;
  /** The person has said that a fork's code may have their files and variables. */
  yes?: boolean;
}

async function strangersIssue(services: Services, { config, tickets }: Work): Promise<string | undefined> {
  for (const { issue } of tickets) {
    if (!issue) continue;
    const tracker = await trackerOf(services, config, BRIEF);
    const { author, url } = await tracker.issue(issue.id);
    const { isMaintainer } = await import("../steps/forge/session.ts");
    if (!(await isMaintainer(config, tracker.thread(issue.id), author, () => undefined)))
      return `${url} is by ${author.name}, who is not known to have write access or listed in forge.maintainers`;
  }
  return undefined;
}

async function vouchesFor({ user }: Caller, { config, yes }: Work, { url }: Pull): Promise<boolean> {
  const own = [...config.worktree.copy, ...config.worktree.env];
  if (yes === true || own.length === 0) return yes ?? false;
  const what = `${url} comes from a fork, and its code could read ${own.join(", ")}`;
  if (user.canAsk) return user.confirm(`${what}. Pass them on?`);
  user.advise(`${what}, so they are left out. To pass them on, add --yes`);
  return false;
}

/** Throws if a stranger's work would run with no sandbox, and the configuration has not asked for that. */
export async function trustIn(caller: Caller, services: Services, work: Work): Promise<Trust> {
  const { config, pull } = work;
  const isRemote = remoteOfConfig(config) !== undefined;
  const mayLackSandbox =
    config.sandbox === "auto" && (pull?.isFork === true || work.tickets.some(({ issue }) => issue));
  const found = mayLackSandbox && !isRemote ? await findSandbox(services) : undefined;
  const missing = found && "why" in found ? found : undefined;
  // Who wrote an issue takes requests to find out, and matters only where there may be no sandbox.
  const asksAuthor = mayLackSandbox && (isRemote || missing !== undefined);
  const strange = pull?.isFork
    ? `${pull.url} comes from a fork`
    : asksAuthor
      ? await strangersIssue(services, work)
      : undefined;
  if (strange === undefined) return {};
  if (missing) {
    throw new UserError(`a stranger's work needs a sandbox, and this machine has none`, {
      why: `${strange}, and ${missing.why}`,
      fix: `${missing.fix}; or, to run it with your own rights, set \`sandbox: off\` in .gantry/config.yaml`,
    });
  }
  return { stranger: pull?.isFork && !(await vouchesFor(caller, work, pull)) ? "withheld" : "trusted" };
}
