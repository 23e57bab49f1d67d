// Nothing leaves this machine without passing the secret scanner.
import { readContents } from "../../git/contents.ts";
import { listCommits, readCommit } from "../../git/history.ts";
import { compare } from "../../git/trees.ts";
import { secretsInFile } from "../../secrets/added.ts";
import { inBatches } from "../../system/batches.ts";
import { UserError } from "../../system/errors.ts";
import { matcher } from "../../system/globs.ts";
import type { Run } from "../context.ts";
import { pushRemoteOf } from "../hosting.ts";
import { maskCredentials } from "./masked.ts";

interface Leak {
  path: string;
  line: number;
  rule: string;
}

/** Whether the run's commits may reach a remote, by gantry's push or by the user's. */
export function pushesAnything(run: Run): boolean {
  return pushRemoteOf(run, run.state.config) !== undefined;
}

async function leaksIn(run: Run, path: string, bytes: Buffer, before?: string): Promise<Leak[]> {
  const earlier = (): Promise<Buffer[]> => readContents(run.repo, before === undefined ? [] : [before]);
  return (await secretsInFile(path, bytes, earlier, run.secrets)).map((found) => ({ path, ...found }));
}

/** Secrets that `to` has in these paths and `from` has not. A person can exempt a path, for a made-up key in a fixture. */
export async function secretsAdded(run: Run, from: string, to: string, paths: readonly string[]): Promise<Leak[]> {
  const isExempt = matcher([...run.state.config.rules.madeUpSecrets, ...run.state.consents.protected]);
  const wanted = new Set(paths.filter((path) => !isExempt(path)));
  const changes = (await compare(run.repo.git, from, to)).flatMap(({ path, before, after }) =>
    after && wanted.has(path) ? [{ path, before: before?.id, id: after.id }] : [],
  );
  const leaks: Leak[] = [];
  for (const batch of inBatches(changes, 100)) {
    const contents = await readContents(
      run.repo,
      batch.map(({ id }) => id),
    );
    for (const [index, { path, before, id }] of batch.entries()) {
      const original = run.secrets.fileWith(id);
      if (original !== undefined) leaks.push({ path, line: 1, rule: `a copy of the ignored file ${original}` });
      else if (before === undefined && run.secrets.occurIn(path))
        leaks.push({ path, line: 1, rule: "in the file's name" });
      else leaks.push(...(await leaksIn(run, path, contents[index] ?? Buffer.alloc(0), before)));
    }
  }
  return leaks;
}

export function maskAllSecrets(run: Pick<Run, "secrets">, text: string): Promise<string> {
  return maskCredentials(run.secrets.mask(text));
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
  const message = (await readCommit(git, commit)).text;
  return [
    ...(await secretsAdded(run, first, commit, paths)),
    ...(await leaksIn(run, "its message", Buffer.from(message))),
  ];
}

/** Throws unless every commit that a push of `head` would send is free of secrets, also one that a later commit undoes. */
export async function scanCommits(run: Run, head: string, alreadyThere: readonly string[]): Promise<void> {
  const { branch, config } = run.state;
  const unsent = await listCommits(
    run.repo.git,
    "--ignore-missing",
    head,
    "--not",
    `--remotes=${config.remote.name}`,
    ...alreadyThere,
  );
  for (const { commit, parents } of unsent) {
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
