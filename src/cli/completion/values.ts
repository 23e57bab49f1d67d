// The values that an argument or an option can take here.
import path from "node:path";
import { TOOL_IDS } from "../../config/check-ids.ts";
import { gateChoices } from "../../engine/messages.ts";
import { DOCUMENTS, ROLES } from "../../engine/pipeline.ts";
import { openQuestions, type State } from "../../engine/state.ts";
import { openRepo, readBranches, type Repo } from "../../git/repo.ts";
import { findRun, runNames } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { listFolder } from "../../system/files.ts";
import type { World } from "../world.ts";

/** `given` are the command's arguments so far. */
type Source = (world: World, given: readonly string[]) => readonly string[] | Promise<readonly string[]>;

const repoOf = ({ cwd, env }: World): Promise<Repo> => openRepo(cwd, env);

const stateOf = async (world: World, [run = ""]: readonly string[]): Promise<State> =>
  readRecord(findRun(await repoOf(world), run).record).state;

const runs: Source = async (world) => runNames(await repoOf(world));

const programs: Source = async () => (await import("../../config/sections/agents.ts")).AGENT_PROGRAMS;

const branches: Source = async (world) => [...(await readBranches((await repoOf(world)).git)).keys()];

/** By the name of the argument or of the option. */
export const SOURCES: Partial<Record<string, Source>> = {
  run: runs,
  runs,
  role: () => ROLES,
  document: () => DOCUMENTS,
  agent: async () => (await import("../../config/sections/agents.ts")).HARNESSES,
  agents: programs,
  harness: programs,
  base: branches,
  branch: branches,
  question: async (world, given) => openQuestions(await stateOf(world, given)).map(({ id }) => id),
  choice: async (world, given) => gateChoices(await stateOf(world, given)),
  async only() {
    const [{ BUILT_IN }, { wordFor }] = await Promise.all([
      import("../../judge/catalog.ts"),
      import("../../judge/select.ts"),
    ]);
    return [...BUILT_IN.map(wordFor), ...TOOL_IDS, ...BUILT_IN.map(({ id }) => id)];
  },
  page: ({ site }) => listFolder(path.join(site, "docs")).flatMap((file) => /^(.+)\.html$/.exec(file)?.[1] ?? []),
  profile: async (world) =>
    (await import("../../config/pipelines.ts")).profileNames({
      root: (await repoOf(world)).root,
      assets: world.assets,
    }),
};
