import type { State } from "../../engine/state.ts";
import { wantsSigning, writeCommit } from "../../git/commits.ts";
import { commitMessage, styled } from "../../git/message.ts";
import { editTree, writeBlob } from "../../git/trees.ts";
import type { Services } from "../../run/context.ts";

/** A commit of gantry's own on top of `parent`, with these files written, or removed where the text is null. */
export async function commitFiles(
  { repo, gitSettings, state }: Pick<Services, "repo" | "gitSettings"> & { state: Pick<State, "config"> },
  parent: string,
  files: ReadonlyMap<string, string | null>,
  subject: string,
  role = "gantry",
): Promise<string> {
  if (files.size === 0) return parent;
  const edits = [];
  for (const [path, text] of files)
    edits.push({ path, entry: text === null ? null : { mode: "100644", id: await writeBlob(repo.git, text) } });
  const tree = await editTree(repo, parent, edits);
  const { commit } = state.config;
  const type = [...files.keys()].every((path) => path.endsWith(".md")) ? "docs" : "chore";
  const message = await commitMessage(repo.git, commit, { subject: styled(subject, type, commit), role });
  return writeCommit(repo.git, { tree, parents: [parent], message }, wantsSigning(gitSettings));
}
