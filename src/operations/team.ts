// The runs of other clones, from the records that they have pushed. They are shown, and nothing in them is run or obeyed.
import fs from "node:fs";
import path from "node:path";
import pMap from "p-map";
import { localConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { hasForge, type State } from "../engine/state.ts";
import { effectOfMerge } from "../git/merge.ts";
import { gantryFolder, isAncestor, listRefs, openRepo, readSettings, type Repo } from "../git/repo.ts";
import { remoteOf } from "../run/context.ts";
import { type Elsewhere, readElsewhere, writeElsewhere } from "../run/elsewhere.ts";
import { BRIEF, detectForge, forgeOf, type Host, pushRemoteOf } from "../run/hosting.ts";
import { hasRecord, runFiles, teamFiles } from "../run/layout.ts";
import { readClaim } from "../run/publishing/published.ts";
import { readPublished } from "../run/publishing/retrieve.ts";
import { inFull, UserError } from "../system/errors.ts";
import { listFolder, writeWhole } from "../system/files.ts";
import { safeName } from "../system/text.ts";
import type { Caller } from "./caller.ts";

const REFS = "refs/gantry-team/";

type Fate = Pick<Elsewhere, "merged" | "closed">;

/** By this clone's own configuration, since a record could name any host for the token to go to. */
async function fateOf(
  host: Host,
  config: Config,
  { head, base, pr }: State,
  latest: string | undefined,
): Promise<Fate> {
  const { git } = host.repo;
  if (latest !== undefined && head !== base && (await isAncestor(git, head, latest))) return { merged: true };
  if (typeof pr?.number === "number" && hasForge(config)) {
    const { state } = await (await forgeOf(host, config, BRIEF)).pull(pr.number);
    return { merged: state === "merged", closed: state === "closed" };
  }
  if (latest === undefined || head === base) return {};
  return { merged: (await effectOfMerge(git, latest, head)) === "nothing" };
}

/** Brings this clone's copies of the team's records up to date. Where the remote does not answer, the last ones stand. */
export async function fetchTeam(caller: Caller, repo: Repo): Promise<void> {
  const host = { ...caller, repo, gitSettings: await readSettings(repo.git) };
  const config = await detectForge(host, localConfig(repo));
  const remote = pushRemoteOf(host, config);
  if (!remote)
    throw new UserError("this repository has no remote with the team's records", { fix: "leave --team out" });
  const orAdvise = (what: string) => (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    caller.user.advise(`${what}: ${inFull(error)}`);
    return undefined;
  };
  await remote.mirror("refs/gantry/", REFS).catch(orAdvise("the team's runs are shown as last fetched"));
  const pushed = new Map(
    Object.entries(await listRefs(repo.git, REFS)).map(([ref, commit]) => [ref.slice(REFS.length), commit]),
  );
  if (pushed.size === 0) caller.user.advise("no clone has pushed a record. Each does so only with remote.record: true");
  const folder = gantryFolder(repo, "team");
  for (const name of listFolder(folder).filter((each) => !pushed.has(each)))
    fs.rmSync(path.join(folder, name), { recursive: true });

  const bases = new Map<string, Promise<string | undefined>>();
  const latestOf = (branch: string): Promise<string | undefined> | undefined => {
    const upstream = remoteOf(host, config);
    if (upstream && !bases.has(branch)) bases.set(branch, upstream.fetch(`refs/heads/${branch}`));
    return bases.get(branch);
  };
  const update = async (name: string, commit: string): Promise<void> => {
    const files = teamFiles(repo, name);
    const known = readElsewhere(files);
    if (known?.commit === commit && (known.merged === true || !known.isReady)) return;
    const { record, state } = await readPublished(repo, commit, name, `the team's ${name}`);
    if (known?.commit !== commit) writeWhole(files.record, record);
    const isReady = state.stop?.status === "ready";
    const seen = { commit, isReady, isActive: (await readClaim(repo.git, commit)).active !== false };
    writeElsewhere(files, seen);
    if (isReady)
      writeElsewhere(files, { ...seen, ...(await fateOf(host, config, state, await latestOf(state.baseBranch))) });
  };
  const theirs = [...pushed].filter(
    ([name]) => name === safeName(name) && !hasRecord(runFiles({ ...repo, withTeam: false }, name)),
  );
  await pMap(theirs, ([name, commit]) => update(name, commit).catch(orAdvise(`${name} is not up to date`)), {
    concurrency: 4,
  });
}

/** The repository, and with `team` the other clones' runs in it too. */
export async function openRuns(caller: Caller, { team }: { team?: boolean }): Promise<Repo> {
  const repo = await openRepo(caller.cwd, caller.env);
  if (!team) return repo;
  await fetchTeam(caller, repo);
  return { ...repo, withTeam: true };
}
