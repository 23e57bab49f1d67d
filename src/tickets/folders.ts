import { posix } from "node:path";
import type { Folder } from "../ports/ticket-files.ts";

// Tools that keep a spec as a folder of files with fixed names. This loads no parser, since `gantry status` uses it.

/** The file that stands for the folder: Spec Kit's, Kiro's two, and OpenSpec's. */
export const SPEC_FILES = ["spec.md", "requirements.md", "bugfix.md", "proposal.md"];
export const TASKS_FILE = "tasks.md";

/** OpenSpec's proposal says why, and the specs beside it say what. */
export const includedBy = (file: string): string | undefined =>
  posix.basename(file) === "proposal.md" ? "specs" : undefined;

export const isTaskList = (file: string, text: string): boolean =>
  posix.basename(file).toLowerCase() === TASKS_FILE &&
  /^\s*[-*+] \[.\]\\?\*? +\W*(?:T\d|\d+\.)/m.test(text) &&
  !/^#{1,2} *acceptance criteria/im.test(text);

/** A ticket's file with the files that it includes. Undefined if it is gone. */
export async function wholeText(file: string, folder: Folder): Promise<string | undefined> {
  const own = await folder.read(posix.basename(file));
  const included = includedBy(file);
  if (own === undefined || included === undefined) return own;
  const parts = [own];
  for (const name of (await folder.list(included)).filter((each) => each.endsWith("/spec.md")).sort())
    parts.push(`# ${name}\n\n${(await folder.read(name)) ?? ""}`);
  return parts.join("\n\n");
}
