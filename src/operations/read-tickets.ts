// From what a user typed to tickets: files, issues, a sentence, or a PR to verify.
import fs from "node:fs";
import path from "node:path";
import { localConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { outsideTracker } from "../config/sections/forge.ts";
import { hasForge } from "../engine/state.ts";
import { readSettings, type Repo } from "../git/repo.ts";
import type { Pull } from "../ports/forge.ts";
import type { TicketReading } from "../ports/ticket-files.ts";
import type { Issue } from "../ports/tracker.ts";
import { BRIEF, detectForge, forgeOf, type Host, trackerOf } from "../run/hosting.ts";
import { checkoutOf } from "../run/ticket-edits.ts";
import { UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";
import { oneLine, safeName } from "../system/text.ts";
import { SPEC_FILES } from "../tickets/folders.ts";
import type { Caller } from "./caller.ts";

export interface Wanted {
  references: string[];
  text?: string;
  /** An issue that `watch` has read and checked. */
  watched?: Issue;
  /** The PR to verify. */
  pull?: Pull;
}

const hasTracker = (config: Config): boolean => hasForge(config) || outsideTracker(config) !== undefined;

async function readIssue(host: Host, config: Config, reference: string): Promise<TicketReading | undefined> {
  const tracker = hasTracker(config) ? await trackerOf(host, config, BRIEF) : undefined;
  const id = tracker?.identify(reference);
  if (!tracker || id === undefined) return undefined;
  const issue = await tracker.issue(id);
  if (!issue.open) throw new UserError(`${issue.url} is closed`, { fix: "reopen it, or name another ticket" });
  return (await host.ports.hosting()).readIssue(issue);
}

/** Undefined for a word that is no issue's number, key or address. */
export async function issueMeantBy(host: Host, word: string): Promise<TicketReading | undefined> {
  const reading = /\d/.test(word)
    ? await readIssue(host, await detectForge(host, localConfig(host.repo)), word)
    : undefined;
  if (reading || !/^#?\d+$|^https?:/.test(word)) return reading;
  throw new UserError(`${word} is no issue on this repository's tracker`, {
    fix: "set forge.type or tracker in .gantry/config.yaml, or say the idea in a sentence",
  });
}

async function readOne(caller: Caller, host: Host, config: Config, reference: string): Promise<TicketReading> {
  const { root } = host.repo;
  const isFile = ["", ...SPEC_FILES].some((name) => {
    const file = path.resolve(caller.cwd, reference.slice(0, 200), name);
    return fs.existsSync(file) && fs.statSync(file).isFile();
  });
  const issue = isFile ? undefined : await readIssue(host, config, reference);
  if (issue) return issue;
  const given = caller.ports.tracker.locate(reference, caller.cwd);
  const file = path.join(fs.realpathSync(path.dirname(given)), path.basename(given));
  const { ticket, unread } = await caller.ports.tracker.read(file);
  // From the repository's root, so that another clone finds its own copy.
  const source = isInside(root, file) ? path.relative(root, file) : file;
  return { ticket: { ...ticket, source, checkout: await checkoutOf(host.repo.git, file) }, unread };
}

/** For a command that starts no run. */
export async function readReference(caller: Caller, repo: Repo, reference: string): Promise<TicketReading> {
  const host = { ...caller, repo, gitSettings: await readSettings(repo.git) };
  return readOne(caller, host, await detectForge(host, localConfig(repo)), reference);
}

/** At the start of a title, or at the end of a conventional one. */
const KEY = /(?:^\W*|\((?=[\w-]+\)$))([A-Z]\w*-\d+)/;
const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|work item):? +(\S+\d)/i;

/** A PR's ticket is the issue that it says it closes, or else its own text. */
async function ticketOfPull(caller: Caller, host: Host, config: Config, pull: Pull): Promise<TicketReading> {
  const hosting = await caller.ports.hosting();
  const tracker = await trackerOf(host, config, BRIEF);
  const named = outsideTracker(config) ? KEY.exec(pull.title) : CLOSES.exec(pull.body);
  const id = /^\d+$/.test(named?.[1] ?? "") ? undefined : tracker.identify(named?.[1] ?? "");
  if (id !== undefined) return hosting.readIssue(await tracker.issue(id));
  const { url, title, body: text } = pull;
  const own = { id: "", name: `pr-${pull.number}`, url, title, text, open: true, labels: [], mention: "" };
  const { ticket, unread } = hosting.readIssue({ ...own, author: { id: "", name: "" } });
  return { ticket: { ...ticket, source: null, issue: undefined }, unread };
}

export const pullNumberIn = (reference: string): string | undefined =>
  /^(?:[#!]|https?:\/\/.*\/(?:pulls?|merge_requests|pullrequest)\/)?([1-9]\d{0,9})(?:[/?#].*)?$/.exec(reference)?.[1];

export async function readPull(host: Host, config: Config, reference: string): Promise<Pull> {
  const number = pullNumberIn(reference);
  if (number === undefined) {
    throw new UserError("verify needs to know which work to judge", {
      fix: "run gantry verify <PR number>, or give the ticket with --pr <number> or --branch <branch>",
    });
  }
  const pull = await (await forgeOf(host, config, BRIEF)).pull(Number(number));
  if (reference.includes("://") && !reference.toLowerCase().startsWith(pull.url.toLowerCase()))
    throw new UserError(`${reference} is not a PR of this repository`, {
      fix: "run gantry in a clone of the repository that it is in",
    });
  if (pull.state !== "open") throw new UserError(`${pull.url} is ${pull.state}`, { fix: "name an open PR" });
  return pull;
}

export async function readTickets(
  caller: Caller,
  host: Host,
  config: Config,
  wanted: Wanted,
): Promise<TicketReading[]> {
  const { references, text, watched, pull } = wanted;
  const readings = await Promise.all(references.map((reference) => readOne(caller, host, config, reference)));
  if (watched) {
    const reading = (await caller.ports.hosting()).readIssue(watched);
    readings.push({ ...reading, ticket: { ...reading.ticket, watched: true } });
  }
  if (pull && readings.length === 0 && !text?.trim()) readings.push(await ticketOfPull(caller, host, config, pull));
  if (text?.trim()) {
    const id = safeName(text.toLowerCase().split(/\s+/).filter(Boolean).slice(0, 6).join(" "));
    readings.push({
      ticket: { id, title: oneLine(text, 100), body: text.trim(), criteria: [], source: null },
      unread: [],
    });
  }
  if (readings.length > 0) return readings;
  throw new UserError("no ticket was given", {
    fix: 'name a Markdown file or an issue, as in gantry run ticket.md, or say it with --text "…"',
  });
}
