// `gantry doctor --fix`: an agent proposes a configuration, and gantry tries each proposal until one works.
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { createPatch } from "diff";
import { parse } from "yaml";
import * as z from "zod";
import { detect, type LeftOutCommand } from "../../config/detect/detect.ts";
import { CONFIG_FILE, loadConfig, parseConfig, withUserAgents } from "../../config/load.ts";
import { needingConsent, type Proposal, proposalSchema, withProposal } from "../../config/proposal.ts";
import type { Config } from "../../config/schema.ts";
import { agentFor } from "../../engine/agents.ts";
import { openRepo, type Repo } from "../../git/repo.ts";
import { type Tool, toolsOf } from "../../judge/commands/tool.ts";
import {
  type ConfigurationTrial,
  faultsOfTrial,
  objectionsTo,
  testsDeclared,
  testsPassedIn,
  tryConfiguration,
  tryOthers,
} from "../../judge/commands/trial.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { askAgent } from "../../steps/ask.ts";
import { UserError } from "../../system/errors.ts";
import { fence } from "../../system/fenced.ts";
import { writeWhole } from "../../system/files.ts";
import { isOnPath } from "../../system/on-path.ts";
import { oneLine, plural } from "../../system/text.ts";
import type { Trees } from "../../workspace/trees.ts";
import { requireSandbox, withTemporaryTrees } from "../temporary-trees.ts";
import { EXIT, type World } from "../world.ts";
import { baseOf } from "./base.ts";

const MOST_ATTEMPTS = 4;
const handoff = z.object({ summary: z.string().optional(), config: proposalSchema });

interface Project {
  world: World;
  repo: Repo;
  base: string;
  baseBranch: string;
  /** The configuration as it is, and its file's text. */
  config: Config;
  text: string;
  trial: ConfigurationTrial;
  declared: number;
  /** The changes that a person has allowed, so that none is asked about twice. */
  allowed: Set<string>;
}

interface Accepted {
  config: Config;
  text: string;
  trial: ConfigurationTrial;
}

function inCopies<T>(
  { world, repo, base, baseBranch }: Pick<Project, "world" | "repo" | "base" | "baseBranch">,
  config: Config,
  work: (trees: Trees) => Promise<T>,
): Promise<T> {
  return withTemporaryTrees(world, repo, "doctor", { config, base, baseBranch }, work);
}

/** The first of `changes` that nobody allows. `--yes` allows none, since the proposal is an agent's. */
async function firstForbidden(
  { world: { terminal }, allowed }: Project,
  changes: string[],
): Promise<string | undefined> {
  for (const change of changes.filter((each) => !allowed.has(each))) {
    if (!terminal.canAsk) return change;
    terminal.note(`The agent proposes what reaches beyond the sandbox:\n  ${change}`);
    if (!(await terminal.confirm("May gantry try that?"))) return change;
    allowed.add(change);
  }
  return undefined;
}

const works = (project: Project): boolean => objectionsTo(project, project, project.declared).length === 0;

function testsCounted(trial: ConfigurationTrial, { baseBranch, declared }: Project): string {
  const skipped = trial.checks.reduce((sum, { testsSkipped }) => sum + testsSkipped, 0);
  const more = skipped > 0 ? ` and ${skipped} did not run` : "";
  return `${plural(testsPassedIn(trial), "test")} passed on ${baseBranch}${more}, and gantry finds ${declared} in the files.`;
}

/** Returns the reasons against it, if there are any. */
async function tryProposal(project: Project, proposal: Proposal): Promise<Accepted | string> {
  const { world, config: now } = project;
  const text = withProposal(project.text, proposal);
  const parsed = parseConfig(parse(text));
  if (typeof parsed === "string") return parsed;
  const config = withUserAgents(parsed, world.env);
  if (isDeepStrictEqual(config, now)) return works(project) ? project : "It changes nothing.";
  const forbidden = await firstForbidden(project, needingConsent(now, config));
  if (forbidden !== undefined)
    return `No person has allowed this, so it was not tried: ${forbidden}. That takes a yes at a terminal.`;
  // A new setup can disarm a check that is itself unchanged.
  const isNew = ({ name, id }: Tool): boolean =>
    id === "K3" || !isDeepStrictEqual(config.checks[name], now.checks[name]);
  const { trial, earlier } = await inCopies(project, config, async (trees) => {
    const trial = await tryConfiguration(trees, isNew);
    const hasRun = project.trial.setupFault === undefined;
    const earlier = hasRun ? [project.trial] : [];
    const isSameSetup = hasRun && isDeepStrictEqual({ ...config, checks: {} }, { ...now, checks: {} });
    // A check that failed for want of the right setup is not at fault itself, and must not be dropped for it.
    if (faultsOfTrial(trial).length === 0 && !isSameSetup) earlier.push(await tryOthers(trees, toolsOf(now), trial));
    return { trial, earlier };
  });
  const against = earlier.flatMap((each) =>
    objectionsTo({ config, trial }, { config: now, trial: each }, project.declared),
  );
  const objections = [...new Set([...faultsOfTrial(trial), ...against])];
  return objections.length > 0 ? objections.join("\n") : { config, text, trial };
}

/** What `init` would name as left out, less what this configuration runs. */
function uncovered(leftOut: readonly LeftOutCommand[], config: Config): string[] {
  const lines = [config.worktree.setup ?? "", ...toolsOf(config).map(({ run }) => run)];
  return leftOut.filter(({ run }) => !lines.some((line) => line.includes(run))).map(({ text }) => text);
}

async function findWorking(project: Project, leftOut: string[]): Promise<Accepted> {
  const { world, config, text, trial } = project;
  const secrets = new Secrets(world.env);
  const agent = agentFor({ agents: {}, config }, "developer");
  const sound = trial.checks.flatMap(({ tool, fault, oldFailures }) =>
    fault === undefined ? `The check ${tool.name} works${oldFailures ? `, with ${oldFailures}` : ""}.` : [],
  );
  const results = [...objectionsTo(project, project, project.declared), ...sound, testsCounted(trial, project)].join(
    "\n",
  );
  const attempts: { proposal?: Proposal; why: string }[] = [];
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt += 1) {
    world.terminal.note(`Asking the agent (${agent.harness}) for proposal ${attempt} of at most ${MOST_ATTEMPTS}.`);
    const view = {
      config: fence(text, "yaml"),
      results: fence(results),
      leftOut,
      attempts: attempts.map(({ proposal, why }) => ({
        proposal: proposal ? fence(JSON.stringify(proposal), "json") : "",
        why: fence(why),
      })),
    };
    // Setup may be what is wrong, so it does not run for the agent.
    const task = {
      step: "configure",
      view,
      handoff,
      attempt,
      setup: false,
      blocked: "the agent found no configuration that works here",
    };
    const reply = await inCopies(project, config, (trees) => askAgent(trees, world.assets, agent, task));
    const proposal = "handoff" in reply ? reply.handoff.config : undefined;
    const result = "handoff" in reply ? await tryProposal(project, reply.handoff.config) : reply.unusable;
    if (typeof result !== "string") return result;
    world.terminal.note(`Refused: ${oneLine(secrets.mask(result), 400)}`);
    const isRepeated = proposal && attempts.some((each) => isDeepStrictEqual(each.proposal, proposal));
    attempts.push({ proposal, why: result });
    if (isRepeated) break;
  }
  throw new UserError("no proposal worked, so nothing was written", {
    why: secrets.mask(attempts.at(-1)?.why ?? ""),
    fix: `see to that in ${CONFIG_FILE} yourself, and try it with gantry doctor`,
  });
}

export async function fixConfiguration(world: World, options: { yes?: boolean }): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const config = withUserAgents(loadConfig(repo.root), world.env);
  if (!options.yes && !terminal.canAsk)
    throw new UserError("there is no terminal at which to show you the change", { fix: "add --yes" });
  await requireSandbox(world, config);
  const file = path.join(repo.root, CONFIG_FILE);
  const text = fs.readFileSync(file, "utf8");
  const { branch, commit } = await baseOf(world, repo, config, (warning) => terminal.advise(warning));
  const place = { world, repo, base: commit, baseBranch: branch };
  const trial = await inCopies(place, config, (trees) => tryConfiguration(trees, () => false));
  const declared = await testsDeclared(repo, commit);
  const project = { ...place, config, text, trial, declared, allowed: new Set<string>() };
  const { leftOut } = await detect(repo, repo.root, (program) => isOnPath(world.env, program));
  const gaps = uncovered(leftOut, config);
  // A missing build, server or setting often shows only as tests that skip themselves, or as a few failures.
  const isClean = trial.checks.every(({ testsSkipped, oldFailures }) => testsSkipped === 0 && !oldFailures);
  const isWhole = gaps.length === 0 && works(project) && isClean;
  const accepted = isWhole ? project : await findWorking(project, gaps);
  const diff = createPatch(CONFIG_FILE, text, accepted.text).replace(/^[^]*?(?=^--- )/m, "");
  terminal.out(accepted === project ? "The configuration works as it is." : diff.trimEnd());
  terminal.out(testsCounted(accepted.trial, project));
  for (const { tool, oldFailures } of accepted.trial.checks)
    if (oldFailures) terminal.advise(new Secrets(world.env).mask(`on ${branch}, ${tool.name} has ${oldFailures}`));
  for (const each of uncovered(leftOut, accepted.config)) terminal.advise(`still not covered: ${each}`);
  if (accepted === project) return EXIT.done;
  if (!options.yes && !(await terminal.confirm(`Write this to ${CONFIG_FILE}?`))) {
    terminal.note("Nothing was written.");
    return EXIT.failed;
  }
  if (fs.readFileSync(file, "utf8") !== text)
    throw new UserError(`${CONFIG_FILE} was edited meanwhile, so nothing was written`, {
      fix: "make the change above yourself",
    });
  writeWhole(file, accepted.text);
  terminal.out(["green", "Wrote"], ` ${CONFIG_FILE}.`);
  return EXIT.done;
}
