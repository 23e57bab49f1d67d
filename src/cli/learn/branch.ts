// What was admitted goes on a branch of its own, with its evidence.
import fs from "node:fs";
import path from "node:path";
import { CONFIG_FILE } from "../../config/load.ts";
import { withProposal } from "../../config/proposal.ts";
import type { Config } from "../../config/schema.ts";
import { hasForge } from "../../engine/state.ts";
import { isNoteFile } from "../../engine/teaching.ts";
import { inert } from "../../git/forge-keywords.ts";
import { readCommit } from "../../git/history.ts";
import { commonAncestor, readBranches, resolveCommit } from "../../git/repo.ts";
import { compare, readFiles } from "../../git/trees.ts";
import { today } from "../../judge/check.ts";
import { noteFile, noteText, parseNote } from "../../planning/memory.ts";
import { commitStore } from "../../planning/store.ts";
import { BRIEF, detectForge, forgeOf, type Host, pushRemoteOf } from "../../run/hosting.ts";
import { commitFiles } from "../../steps/feature/files.ts";
import { code, plain } from "../../steps/markdown.ts";
import { fillTemplate } from "../../steps/template.ts";
import { UserError } from "../../system/errors.ts";
import { fence } from "../../system/fenced.ts";
import { clip, printable } from "../../system/text.ts";
import type { Lesson } from "./admit.ts";
import { lessonFile, LESSONS_FOLDER } from "./evidence.ts";

const PREFIX = "learn/";
const TITLE = "Learn from the work that was sent back";

/** The file keeps the command as it is, to be copied. In a PR, a forge must not act on its words. */
const CODE_BLOCK = /^(`{3,}).*\n[^]*?\n\1$/gm;

export interface Place extends Host {
  assets: string;
  config: Config;
  base: string;
  baseBranch: string;
}

async function filesOf({ repo, base, assets }: Place, lessons: readonly Lesson[]): Promise<Map<string, string | null>> {
  const files = new Map<string, string | null>();
  const checks: Record<string, string> = {};
  for (const { summary, check, note, removes } of lessons) {
    if (removes !== undefined) files.set(removes, null);
    if (note) files.set(noteFile(note), noteText(note));
    if (!check) continue;
    checks[check.name] = check.run;
    const view = {
      name: plain(check.name),
      summary: plain(summary),
      command: fence(printable(check.run), "sh"),
      day: today(),
      trials: check.trials.map(({ commit, what, result }) => ({
        commit: commit.slice(0, 10),
        what: plain(what),
        result,
      })),
    };
    files.set(lessonFile(check.name), fillTemplate(assets, "lesson.md", view));
  }
  if (Object.keys(checks).length === 0) return files;
  const [committed] = await readFiles(repo.git, base, [CONFIG_FILE]);
  const text = committed ?? fs.readFileSync(path.join(repo.root, CONFIG_FILE), "utf8");
  return files.set(CONFIG_FILE, withProposal(text, { checks }));
}

/** Returns the new branch. The checkout stays as it is. */
export async function commitLessons(place: Place, lessons: readonly Lesson[]): Promise<string> {
  const { git } = place.repo;
  const commit = await commitFiles({ ...place, state: place }, place.base, await filesOf(place, lessons), TITLE);
  const taken = await readBranches(git);
  // A branch named `learn` leaves no room for any below it.
  const first = `${taken.has("learn") ? "learn-" : PREFIX}${today()}`;
  let branch = first;
  for (let count = 2; taken.has(branch); count += 1) branch = `${first}-${count}`;
  await git(["update-ref", `refs/heads/${branch}`, commit, ""]);
  return branch;
}

/** From the branch itself, which a person may have edited since. */
async function describe({ repo: { git }, base }: Place, head: string): Promise<string> {
  const changes = await compare(git, (await commonAncestor(git, base, head)) ?? base, head);
  const texts = await commitStore(git, head).read(changes.map((each) => each.path));
  const parts = changes.flatMap(({ path: file }) => {
    const text = texts.get(file);
    if (text === undefined) return `Removes ${code(file)}, whose files or names are gone.`;
    if (file.startsWith(`${LESSONS_FOLDER}/`)) return text.replace(/^#/, "##").replace(CODE_BLOCK, inert).trim();
    const note = isNoteFile(file) ? parseNote(text) : undefined;
    return note ? `A note on ${note.scope.map(code).join(", ")}, which no program has tested: ${plain(note.text)}` : [];
  });
  return parts.join("\n\n");
}

/** Pushes the branch, and returns its PR's address. */
export async function proposeLessons(place: Place, branch: string): Promise<string> {
  const config = await detectForge(place, place.config);
  const remote = pushRemoteOf(place, config);
  const head = branch.startsWith("learn") ? await resolveCommit(place.repo.git, `refs/heads/${branch}`) : undefined;
  if (head === undefined)
    throw new UserError(`${branch} is no branch of lessons`, { fix: "name the one that gantry learn printed" });
  if (!remote || !hasForge(config))
    throw new UserError("this repository has no forge for a pull request", { fix: `merge ${branch} yourself` });
  const forge = await forgeOf(place, config, BRIEF);
  const pushed = await remote.push(head, `refs/heads/${branch}`);
  if (pushed.kind !== "pushed")
    throw new UserError(`${branch} could not be pushed to ${remote.name}`, {
      why: pushed.kind === "failed" ? pushed.why : "another clone has a branch of that name",
      fix: "see to that, or rename yours, and ask for the PR again",
    });
  const title = (await readCommit(place.repo.git, head)).message.split("\n", 1).join("");
  const body = clip(await describe(place, head), forge.bodyLimit);
  const pull =
    (await forge.findPull(branch)) ?? (await forge.openPull({ branch, baseBranch: place.baseBranch, title, body }));
  if (pull.draft) await forge.setDraft(pull, false);
  return pull.url;
}
