// Nothing leaves this machine without passing the secret scanner.
import { matcher } from "../../checks/scope/rules.ts";
import { findSecrets } from "../../checks/secrets.ts";
import { compare, readChanges } from "../../git/trees.ts";
import { UserError } from "../../system/errors.ts";
import { isAllowed } from "../allowed.ts";
import type { Run } from "../context.ts";
import { pushRemoteOf } from "../hosting.ts";

export interface Leak {
  path: string;
  line: number;
  rule: string;
}

export function pushesAnything(run: Run): boolean {
  const { config } = run.state;
  return (config.remote.branch || config.remote.record) && pushRemoteOf(run, config) !== undefined;
}

async function leaksIn(run: Run, path: string, text: string, before: string): Promise<Leak[]> {
  const found = (await findSecrets(text, path)).filter(({ start, end }) => !before.includes(text.slice(start, end)));
  const known = run.secrets.occurIn(text)
    ? text.split("\n").findIndex((line) => run.secrets.occurIn(line) && !before.includes(line))
    : -1;
  return [
    ...found.map(({ line, rule }) => ({ path, line, rule })),
    ...(known === -1 ? [] : [{ path, line: known + 1, rule: "the value of a secret variable" }]),
  ];
}

/** Secrets that `to` has in these paths and `from` has not. A person can exempt a path, for a made-up key in a fixture. */
export async function secretsAdded(run: Run, from: string, to: string, paths: readonly string[]): Promise<Leak[]> {
  const isMadeUp = matcher(run.state.config.rules?.madeUpSecrets ?? []);
  const changes = await readChanges(
    run.repo.git,
    from,
    to,
    paths.filter((path) => !isAllowed(run.state, path) && !isMadeUp(path)),
  );
  const leaks: Leak[] = [];
  for (const { path, before, after } of changes)
    if (after) leaks.push(...(await leaksIn(run, path, after, before ?? "")));
  return leaks;
}

export async function maskAllSecrets(run: Pick<Run, "secrets">, original: string): Promise<string> {
  const text = run.secrets.mask(original);
  const found = (await findSecrets(text, "text")).sort((one, other) => other.start - one.start);
  return found.reduce(
    (masked, { start, end }) => masked.slice(0, start) + "*".repeat(end - start) + masked.slice(end),
    text,
  );
}

const clean = new Set<string>();

async function leaksOfCommit(run: Run, commit: string, parents: string[]): Promise<Leak[]> {
  const { git } = run.repo;
  const [first = await git(["hash-object", "-t", "tree", "--stdin"], { input: "" }), ...others] = parents;
  // What a merge takes over from one side has been scanned there, or is on the remote already.
  let paths = (await compare(git, first, commit)).map(({ path }) => path);
  for (const parent of others) {
    const differing = new Set((await compare(git, parent, commit)).map(({ path }) => path));
    paths = paths.filter((path) => differing.has(path));
  }
  const message = await git(["cat-file", "commit", commit]);
  return [...(await secretsAdded(run, first, commit, paths)), ...(await leaksIn(run, "its message", message, ""))];
}

/** Throws unless every commit that a push of `head` would send is free of secrets, also one that a later commit undoes. */
export async function scanCommits(run: Run, head: string, alreadyThere: readonly string[]): Promise<void> {
  const { branch, config } = run.state;
  const rows = await run.repo.git([
    "rev-list",
    "--parents",
    "--ignore-missing",
    head,
    "--not",
    `--remotes=${config.remote.name}`,
    ...alreadyThere,
  ]);
  for (const [commit = "", ...parents] of rows
    .split("\n")
    .filter(Boolean)
    .map((row) => row.split(" "))) {
    const [leak] = clean.has(commit) ? [] : await leaksOfCommit(run, commit, parents);
    if (leak) {
      throw new UserError(`commit ${commit.slice(0, 10)} holds a secret, so it was not pushed`, {
        why: `${leak.path}, line ${leak.line}: ${leak.rule}`,
        fix: `rewrite ${branch} without it, or allow a made-up one with gantry allow-path`,
      });
    }
    clean.add(commit);
  }
}
