import fs from "node:fs";
import path from "node:path";
import { configText, SCHEMA_NAME, schemaText } from "../config/detect/config-text.ts";
import { detect, type Detection } from "../config/detect/detect.ts";
import { importAll } from "../config/import/all.ts";
import { CONFIG_FILE, hasConfig, loadConfig, userAgents, userConfigFile } from "../config/load.ts";
import { profileNames } from "../config/pipelines.ts";
import { type Config, configSchema } from "../config/schema.ts";
import type { HarnessName } from "../config/sections/agents.ts";
import { habitsIn } from "../git/message.ts";
import { openRepo, readSettings } from "../git/repo.ts";
import { detectForge } from "../run/hosting.ts";
import { errorText, UserError } from "../system/errors.ts";
import { writeWhole } from "../system/files.ts";
import { isOnPath } from "../system/on-path.ts";
import { plural } from "../system/text.ts";
import { installedAgents } from "./installed-agents.ts";
import { EXIT, type World } from "./world.ts";

const SCHEMA_FILE = path.posix.join(path.posix.dirname(CONFIG_FILE), SCHEMA_NAME);
const MISNAMED = CONFIG_FILE.replace(/yaml$/, "yml");
const NEXT = `
Next:
  gantry doctor            # tries the checks and finds your agent, at no model's cost
  gantry doctor --fix      # if they fail: has your agent mend the configuration
  gantry run <ticket.md>   # a file or an issue, with a list under "## Acceptance criteria"`;

function save(root: string, file: string, text: string): void {
  try {
    writeWhole(path.join(root, file), text);
  } catch (cause) {
    const fix = "make .gantry a folder that you can write to";
    throw new UserError(`${file} cannot be written`, { why: errorText(cause), fix, cause });
  }
}

function adviceFor({ checks, notes, leftOut }: Detection, config: Config, { env }: World): string[] {
  const advice = [
    ...notes,
    ...leftOut.flatMap(({ text, isGate }) => (isGate ? `not a check, though your CI runs it: ${text}` : [])),
  ];
  const others = leftOut.filter(({ isGate }) => !isGate);
  if (others.length > 0)
    advice.push(
      `your CI runs ${plural(others.length, "other command")}, which a comment in ${CONFIG_FILE} lists; one may be a gate, or prepare the tests`,
    );
  if (!Object.keys(checks).some((name) => name.startsWith("unit"))) {
    advice.push(`no test command was found; add one under \`checks\` in ${CONFIG_FILE}, such as \`unit: make test\``);
  }
  const own = userAgents(env);
  if (own) advice.push(`your own runs use the agents in ${userConfigFile(env)}`);
  const used = new Set(
    Object.values(own ?? config.agents).flatMap(({ harness, command }) => (command ? [] : [harness])),
  );
  const installed: HarnessName[] = installedAgents(env);
  for (const harness of [...used].filter((each) => !installed.includes(each)))
    advice.push(
      `\`${harness}\` is not on your PATH: gantry doctor says how to get it; or name another agent under \`agents\``,
    );
  const unused = installed.filter((each) => !used.has(each));
  if (unused.length > 0 && used.size === 1) {
    const example = `reviewer: { harness: ${unused[0] ?? ""} }`;
    advice.push(
      `also found ${unused.join(", ")}; to have another vendor's model judge, add \`${example}\` under \`agents\``,
    );
  }
  return advice;
}

function remoteAdvice(settings: ReadonlyMap<string, string>, forge: string | undefined): string[] {
  if (!settings.has("remote.origin.url") || forge === "local") return [];
  const fork = "if origin is a fork and PRs should go upstream, add `remote: { name: upstream, push: origin }`";
  return [
    `runs push their branch to origin, and open a pull request on ${forge ?? ""}; gantry doctor tries your token`,
    ...(settings.has("remote.upstream.url") ? [fork] : []),
  ];
}

export async function init(world: World, options: { yes?: boolean }): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const shown = path.relative(world.cwd, path.join(repo.root, CONFIG_FILE));

  if (hasConfig(repo.root)) {
    save(repo.root, SCHEMA_FILE, schemaText());
    terminal.out(`${shown} already exists and was left as it is. Refreshed ${SCHEMA_NAME} beside it.`);
    terminal.out(NEXT);
    return EXIT.done;
  }
  if (fs.existsSync(path.join(repo.root, MISNAMED))) {
    throw new UserError(`gantry does not read ${MISNAMED}`, { fix: `rename it to ${CONFIG_FILE}` });
  }

  const detection = await detect(repo, world.cwd, (program) => isOnPath(world.env, program));
  const imported = importAll(repo.root, world.env, profileNames({ root: repo.root, assets: world.assets }));
  Object.assign(detection.checks, imported.config.checks);
  detection.setup = imported.config.worktree?.setup ?? detection.setup;
  const gitSettings = await readSettings(repo.git);
  const { type } = (await detectForge({ ...world, repo, gitSettings }, configSchema.parse({ version: 1 }))).forge;
  const habits = await habitsIn(repo.git);
  const text = configText(detection, installedAgents(world.env)[0], {
    commit:
      habits.isConventional || habits.signsOff
        ? { style: habits.isConventional ? "conventional" : "plain", signoff: false }
        : undefined,
    ...imported.config,
    forge: { type, ...imported.config.forge },
  });
  if (terminal.canAsk && !options.yes) {
    terminal.note(text);
    if (!(await terminal.confirm(`Write this to ${shown}?`))) {
      terminal.note("Nothing was written.");
      return EXIT.failed;
    }
  }
  save(repo.root, SCHEMA_FILE, schemaText());
  const extras = Object.entries(imported.files).filter(([file]) => !fs.existsSync(path.join(repo.root, file)));
  for (const [file, content] of extras) save(repo.root, file, content);
  save(repo.root, CONFIG_FILE, text);

  terminal.out(["green", "Wrote"], ` ${shown} for ${detection.projects.join(", ") || "a project of no known stack"}.`);
  for (const [name, check] of Object.entries(detection.checks)) {
    terminal.out(`  ${name}: ${typeof check === "string" ? check : `${check.run} (in ${check.cwd})`}`);
  }
  if (detection.setup !== undefined) terminal.out(`  setup: ${detection.setup}`);
  if (detection.servers) terminal.out(`  servers in each copy: ${Object.keys(detection.servers).join(", ")}`);
  if (detection.copy.length > 0) terminal.out(`  copied for agents and checks: ${detection.copy.join(", ")}`);
  if (imported.from.length > 0)
    terminal.out(`  imported: ${[...imported.from, ...extras.map(([file]) => `rules into ${file}`)].join("; ")}`);
  const advice = [
    ...imported.notes,
    ...adviceFor(detection, loadConfig(repo.root), world),
    ...remoteAdvice(gitSettings, type),
    ...(habits.signsOff
      ? ["this project signs off its commits; to do so in your name for what agents write, set `commit.signoff: true`"]
      : []),
  ];
  for (const each of advice) terminal.advise(each);
  const offer = "Try it now? If something fails or is missing, your agent is asked to mend it, which uses its model.";
  if (terminal.canAsk && !options.yes && (await terminal.confirm(offer)))
    return (await import("./doctor/fix.ts")).fixConfiguration(world, {});
  terminal.out(NEXT);
  return EXIT.done;
}
