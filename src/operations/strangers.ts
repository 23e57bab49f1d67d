// Work that anybody could have written: a fork's PR, or an issue by somebody who may not write to the repository.
import type { Config } from "../config/schema.ts";
import { remoteOfConfig } from "../config/sections/runner.ts";
import type { Trust } from "../engine/events.ts";
import type { Pull } from "../ports/forge.ts";
import type { TicketReading } from "../ports/ticket-files.ts";
import type { Services } from "../run/context.ts";
import { BRIEF, trackerOf } from "../run/hosting.ts";
import { UserError } from "../system/errors.ts";
import { findSandbox } from "../workspace/sandbox/choose.ts";
import type { Caller } from "./caller.ts";

interface Work {
  config: Config;
  reading: Pick<TicketReading, "ticket" | "author">;
  pull?: Pull;
  /** The person has said that a fork's code may have their files and variables. */
  yes?: boolean;
}

async function strangersIssue(services: Services, { config, reading }: Work): Promise<string | undefined> {
  const { author, ticket } = reading;
  if (!ticket.issue || !author) return undefined;
  const thread = (await trackerOf(services, config, BRIEF)).thread(ticket.issue.id);
  const { isMaintainer } = await import("../steps/forge/session.ts");
  return (await isMaintainer(config, thread, author, () => undefined))
    ? undefined
    : `${ticket.source ?? ""} is by ${author.name}, who is not known to have write access or listed in forge.maintainers`;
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
  const strange = pull?.isFork ? `${pull.url} comes from a fork` : await strangersIssue(services, work);
  if (strange === undefined) return {};
  const found = config.sandbox === "auto" && !remoteOfConfig(config) ? await findSandbox(services) : undefined;
  const missing = found && "why" in found ? found : undefined;
  if (missing) {
    throw new UserError(`a stranger's work needs a sandbox, and this machine has none`, {
      why: `${strange}, and ${missing.why}`,
      fix: `${missing.fix}; or, to run it with your own rights, set \`sandbox: off\` in .gantry/config.yaml`,
    });
  }
  return { stranger: pull?.isFork && !(await vouchesFor(caller, work, pull)) ? "withheld" : "trusted" };
}
