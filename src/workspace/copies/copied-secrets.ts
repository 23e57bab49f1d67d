// The secrets in the files that `worktree.copy` brings into a copy.
import fs from "node:fs";
import path from "node:path";
import type { Git } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { isBinary } from "../../git/trees.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { namedSecretsIn, type Secrecy, secrecyOf, valuesIn } from "../../secrets/values.ts";
import type { Env } from "../../system/env.ts";
import type { Settings } from "../workspace.ts";
import { filesToCopy } from "./copied.ts";

type Source = Pick<Settings, "config" | "base">;

// A copied folder may hold a whole build, and every value that is learnt slows all masking. So all values are read from
// the small files nearest to the root. The others are known as whole files, and by their values with a secret's name.
const MAX_FILES = 200;
const MAX_BYTES = 64 * 1024;
const MAX_FURTHER_BYTES = 32 * 1024 * 1024;
/** A shorter file, such as `{}`, may be written again by chance. */
const MIN_BYTES = 24;

/** The text in which those of `values` occur that the repository shows anyway: in a file, or as a commit's id. */
async function committedAmong(git: Git, base: string, values: readonly string[]): Promise<string> {
  const lines = values.filter((value) => !value.includes("\n"));
  if (lines.length === 0) return "";
  const ids = lines.filter((value) => /^[0-9a-f]+$/.test(value));
  const results = await Promise.all([
    git.attempt(["grep", "--no-color", "-hoIF", "-f", "-", base, "--"], { input: lines.join("\n") }),
    git.attempt(["cat-file", "--batch-check"], { input: ids.map((id) => `${id}\n`).join("") }),
  ]);
  return results.map(({ stdout }) => stdout.toString().replace(/^\w+ missing$/gm, "")).join("\n");
}

/** What a copied file holds is secret whatever it is called, unless it is an ordinary value or the base has it too. */
export async function learnCopiedSecrets(secrets: Secrets, repo: Repo, { config, base }: Source): Promise<void> {
  const [all, ignored] = await Promise.all([
    filesToCopy(repo, config),
    filesToCopy(repo, config, "--ignored", "--exclude-standard"),
  ]);
  const files = [...new Set([...ignored, ...all.filter((file) => /(^|\.)env/.test(path.basename(file)))])]
    .map((file) => ({ file, stat: fs.statSync(path.join(repo.root, file), { throwIfNoEntry: false }) }))
    .flatMap(({ file, stat }) => (stat?.isFile() && !/^"|\n/.test(file) ? [{ file, size: stat.size }] : []))
    .sort((one, other) => one.file.split("/").length - other.file.split("/").length);
  if (files.length === 0) return;

  const [hashed, listed] = await Promise.all([
    repo.git(["hash-object", "--no-filters", "--stdin-paths"], {
      input: files.map(({ file }) => `${file}\n`).join(""),
    }),
    repo.git.attempt(["ls-tree", "-r", "-z", base]),
  ]);
  const blobs = hashed.split("\n");
  const tree = listed.stdout.toString();
  const committedBlobs = new Set(tree.match(/(?<= )\w+(?=\t)/g));
  const found: [string, Secrecy, boolean][] = [];
  let furtherBytes = 0;
  for (const [index, { file, size }] of files.entries()) {
    const blob = blobs[index] ?? "";
    const isOwn = size >= MIN_BYTES && !committedBlobs.has(blob);
    if (isOwn) secrets.learnFile(blob, file);
    const isNear = index < MAX_FILES && size <= MAX_BYTES;
    if (!isNear && furtherBytes + size > MAX_FURTHER_BYTES) continue;
    if (!isNear) furtherBytes += size;
    const bytes = fs.readFileSync(path.join(repo.root, file));
    if (isBinary(bytes)) continue;
    const text = bytes.toString().trim();
    if (isNear && isOwn && text.length >= MIN_BYTES) found.push([text, "distinct", false]);
    for (const value of isNear ? valuesIn(file, text) : namedSecretsIn(file, text)) {
      const secrecy = secrecyOf(value, true);
      if (secrecy !== "none") found.push([value.text, secrecy, secrecyOf(value, false) !== "none"]);
    }
  }
  const committed = `${tree}\n${await committedAmong(repo.git, base, [...new Set(found.map(([text]) => text))])}`;
  secrets.learn(
    found.map(([text, secrecy, isNamed]) => [text, !committed.includes(text) ? secrecy : isNamed ? "word" : "none"]),
  );
}

/** All that is secret to a run, for a command that starts no work. */
export async function secretsOf(env: Env, repo: Repo, source: Source): Promise<Secrets> {
  const secrets = new Secrets(env);
  await learnCopiedSecrets(secrets, repo, source);
  return secrets;
}
