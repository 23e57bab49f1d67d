// A published record is a chain of commits at refs/gantry/<run>. Each holds the record and a claim, and has the one
// before it and the run's head as parents. It is pushed as a fast-forward, which is the compare-and-swap: once another
// clone has added a commit, this one's next push fails. A new chain replaces only one that this clone has set aside.
import { randomUUID } from "node:crypto";
import { writeCommit } from "../../git/commits.ts";
import type { Git } from "../../git/git.ts";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import { readFiles, writeBlob } from "../../git/trees.ts";
import { parseJson } from "../../system/fenced.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";

export interface Claim {
  clone: string;
  /** The run was at work, rather than waiting for a person or finished. */
  active: boolean;
}

export const recordRef = (run: string): string => `refs/gantry/${run}`;

export function cloneId(repo: Repo): string {
  const file = gantryFolder(repo, "clone");
  if (readIfThere(file) === undefined) writeWhole(file, randomUUID());
  return readIfThere(file) ?? "";
}

export async function commitRecord(
  git: Git,
  record: string,
  claim: Claim,
  parents: readonly string[],
): Promise<string> {
  const [recordId, claimId] = await Promise.all([writeBlob(git, record), writeBlob(git, JSON.stringify(claim))]);
  const tree = await git(["mktree"], {
    input: `100644 blob ${claimId}\tclaim.json\n100644 blob ${recordId}\trecord.jsonl\n`,
  });
  return writeCommit(git, { tree, parents, message: "Record of a gantry run\n" });
}

export async function readClaim(git: Git, commit: string): Promise<Partial<Claim>> {
  const [text] = await readFiles(git, commit, ["claim.json"]);
  return parseJson(text ?? "") ?? {};
}

export async function readPublishedRecord(git: Git, commit: string): Promise<string> {
  return (await git.attempt(["cat-file", "blob", `${commit}:record.jsonl`])).stdout.toString();
}
