// From a command line, a checkout and CI's variables to what the checks are given.
import fs from "node:fs";
import path from "node:path";
import { hasConfig, loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import type { Ticket } from "../../engine/ticket.ts";
import { openRepo, openRepoIfAny, type Repo } from "../../git/repo.ts";
import { type Subject, today } from "../../judge/check.ts";
import { isCi, pullRequestIn } from "../../judge/ci.ts";
import { commitsInWords, findRange, type Range, withUncommitted } from "../../judge/range.ts";
import { type Rulebook, rulebookAt, rulebookIn } from "../../judge/rulebook.ts";
import { profileNamedIn } from "../../judge/text/sections.ts";
import { branchLayout } from "../../scope/layout.ts";
import { configuredRules } from "../../scope/rules.ts";
import { UserError } from "../../system/errors.ts";
import { isInside, readUserText } from "../../system/files.ts";
import { isOnPath } from "../../system/on-path.ts";
import { decode } from "../../system/text.ts";
import { Page } from "../../tickets/page.ts";
import type { World } from "../world.ts";
import type { CheckOptions } from "./options.ts";

const MAX_BYTES = 128 * 1024;

export interface Opened {
  subject: Subject;
  repo: Repo | undefined;
  /** There is a commit or a PR to judge. */
  hasWork: boolean;
  inPullRequest: boolean;
  isConfigured: boolean;
  /** What is judged, in words. */
  judged?: string;
}

function readGiven(cwd: string, name: string): string {
  if (name === "-") return decode(fs.readFileSync(0));
  const file = path.resolve(cwd, name);
  if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw new UserError(`there is no file ${name}`, { fix: "give the path of a text file" });
  return readUserText(file, name, MAX_BYTES);
}

async function rulebookFor(
  world: World,
  root: string,
  range: Range | undefined,
  options: CheckOptions,
  asked?: string,
): Promise<Rulebook> {
  const { assets, env, terminal } = world;
  const local = (): Rulebook => rulebookIn({ root, assets }, asked);
  if (!range || options.localRules) return local();
  const onBase = await rulebookAt(range.diff.git, range.target, assets, asked);
  if (onBase.isConfigured || !hasConfig(root) || options.baseRules) return onBase;
  if (!isCi(env) && !pullRequestIn(env)) return local();
  terminal.advise("the base branch has no configuration yet, so the default rules apply");
  return onBase;
}

/** What the configuration says itself comes first. */
function withLeniency(config: Subject["config"], { warnUntil = [] }: CheckOptions): Subject["config"] {
  const days = warnUntil.map((given) => {
    const [, name, day] = /^(.+)=(\d{4}-\d\d-\d\d)$/.exec(given) ?? [];
    if (name !== undefined && day !== undefined) return [name, day] as const;
    throw new UserError(`--warn-until cannot read "${given}"`, {
      fix: "give a check and a day, as in lint=2027-01-31",
    });
  });
  const { rules } = config;
  return { ...config, rules: { ...rules, warnUntil: { ...Object.fromEntries(days), ...rules.warnUntil } } };
}

async function inWords({ diff, names, uncommitted }: Range): Promise<string> {
  const count = Number(await diff.git(["rev-list", "--count", `${diff.base}..${diff.head}`]));
  return `${commitsInWords(count, uncommitted)}, against ${[names.baseBranch, diff.base.slice(0, 10)].filter(Boolean).join(" at ")}`;
}

/** With no configuration, the checks and the setup are those that `init` would write down. */
export async function detected({ env }: World, repo: Repo, config: Config): Promise<Config> {
  const { detect } = await import("../../config/detect/detect.ts");
  const { checks, setup } = await detect(repo, repo.root, (program) => isOnPath(env, program));
  return { ...config, checks, worktree: { ...config.worktree, setup } };
}

/** `needs` is how much of git the command cannot do without. */
export async function openSubject(world: World, options: CheckOptions, needs: "branch" | "text"): Promise<Opened> {
  const { cwd, env, terminal, ports } = world;
  const ci = pullRequestIn(env);
  const wantsBranch = needs === "branch" || options.base !== undefined;
  const repo = wantsBranch ? await openRepo(cwd, env) : await openRepoIfAny(cwd, env);
  const root = repo?.root ?? cwd;
  const shown = (file: string): string => (isInside(root, file) ? path.relative(root, file) : file);
  const text = options.body === undefined ? ci?.text : readGiven(cwd, options.body);
  const body = text === undefined ? undefined : new Page(text, "the PR's text");

  const configured = (): string | undefined => (hasConfig(root) ? loadConfig(root).baseBranch : undefined);
  const branch =
    repo && (wantsBranch || ci) ? await findRange(repo, { base: options.base, ci, configured }) : undefined;
  const hasCommits = branch !== undefined && branch.diff.base !== branch.diff.head;
  const ownFiles = [options.body, options.sarif].flatMap((name) => (name ? shown(path.resolve(cwd, name)) : []));
  // A PR is its commits, whatever the steps before this one have written.
  const range = repo && wantsBranch && !ci ? await withUncommitted(repo, branch, ownFiles) : branch;
  const hasChange = range !== undefined && range.diff.base !== range.diff.head;
  const asked = options.profile ?? profileNamedIn(body);
  const { isConfigured, ...book } = await rulebookFor(
    world,
    root,
    hasCommits || options.baseRules ? range : undefined,
    options,
    asked,
  );
  if (asked !== undefined && !book.profile) {
    const what = `"${asked}" is no profile that this repository uses`;
    if (options.profile !== undefined) throw new UserError(what, { fix: "see gantry pipeline, and rules.profiles" });
    terminal.advise(`${what}, so the strictest limits apply`);
  }

  const tickets: Ticket[] = [];
  for (const reference of options.ticket ?? []) {
    const isFile = !repo || fs.existsSync(path.resolve(cwd, reference));
    const { ticket } = isFile
      ? await ports.tracker.read(ports.tracker.locate(reference, cwd))
      : await (await import("../../operations/read-tickets.ts")).readReference(world, repo, reference);
    tickets.push({ ...ticket, source: ticket.source && shown(ticket.source) });
  }
  const layout = hasChange ? await branchLayout(range.diff, configuredRules(book.config).tests) : [];
  const subject: Subject = {
    ...book,
    config: withLeniency(book.config, options),
    tickets,
    diff: range?.diff,
    uncommitted: range?.uncommitted,
    // A PR whose text is not known may have a table of its own, and that must not go unchecked.
    changedTests: body || !ci ? { onlyWarn: true } : undefined,
    inCheckout: true,
    today: today(),
    paths: configuredRules(book.config, layout),
    pr: {
      ...range?.names,
      body,
      author: options.author ?? ci?.author,
      byBot: ci?.byBot,
      unfinished: options.draft ?? (options.lenient && ci?.draft),
      headBranch: options.headBranch ?? range?.names.headBranch,
      labels: [...(ci?.labels ?? []), ...(options.label ?? [])],
    },
    documents: options.files?.map((name) => ({ file: shown(path.resolve(cwd, name)), text: readGiven(cwd, name) })),
    sources: repo && { root, assets: world.assets },
  };
  const judged = hasChange ? await inWords(range) : undefined;
  const hasWork = hasChange || body !== undefined;
  return { subject, repo, isConfigured, judged, hasWork, inPullRequest: ci !== undefined };
}
