// The run's own PR: opening it once, and keeping its text, its draft state and its commit status true.
import path from "node:path";
import { outsideTracker } from "../../config/sections/forge.ts";
import type { PullRequest } from "../../engine/events.ts";
import type { State } from "../../engine/state.ts";
import { pictureType } from "../../engine/verdict.ts";
import { inert } from "../../git/forge-keywords.ts";
import type { Forge, ProofStatus, Pull } from "../../ports/forge.ts";
import { readEvidence } from "../../run/layout.ts";
import { maskAllSecrets } from "../../run/publishing/scan.ts";
import { UserError } from "../../system/errors.ts";
import { plural, safeName } from "../../system/text.ts";
import { changeTitle } from "../change-title.ts";
import { picturesOf } from "../pr/pictures.ts";
import { isOfUsableSize, shorten } from "../pr/shorten.ts";
import { bodyWith } from "./body.ts";
import { digest, keepComment } from "./comments.ts";
import { createOnce } from "./once.ts";
import { type ForgeSession, orNotice } from "./session.ts";

export interface PullSession extends ForgeSession {
  forge: Forge;
}

export const atForge = (session: ForgeSession): session is PullSession => session.forge !== undefined;

export function requireOpen(pull: Pull, { run }: State): Pull {
  if (pull.state === "open") return pull;
  throw new UserError(`${pull.url} was ${pull.state} while the run was at work`, {
    fix:
      pull.state === "merged"
        ? `end the run with gantry cancel ${run}`
        : `end the run with gantry cancel ${run}, or reopen the PR`,
  });
}

/** Only a PR that holds a whole feature may close its issue. */
function mentionIn({ ticket, partOf, feature }: State): string | undefined {
  const isWhole = feature?.delivery === "branch" && feature.top !== null;
  const part = partOf && (isWhole ? partOf.mention : `Part of ${partOf.url}`);
  return [ticket.issue?.mention, part].filter(Boolean).join(". ") || undefined;
}

/** The forge shows the title by itself. */
async function ownPart(session: ForgeSession, text: string): Promise<string> {
  // A mask can be longer than its secret.
  const rest = shorten(await maskAllSecrets(session, text), isOfUsableSize).replace(/^# .*\n+/, "");
  const mention = mentionIn(session.state);
  // On the headline's line, which no limit cuts off.
  return mention === undefined ? rest : rest.replace(/\n|$/, (end) => ` ${mention}${end}`);
}

/** A merge puts the title into a commit message. It is masked first, since a joiner would hide a secret from that. */
async function titleOf(session: ForgeSession): Promise<string> {
  const title = changeTitle(session.state);
  const key = (session.state.ticket.issue ?? session.state.partOf)?.titlePrefix;
  const isConventional = session.state.config.commit.style === "conventional";
  const whole =
    key === undefined || title.split(/[ ()]/).includes(key)
      ? title
      : isConventional
        ? `${title} (${key})`
        : `${key} ${title}`;
  return inert(await maskAllSecrets(session, whole));
}

export function findOwnPull({ forge, state }: PullSession): Promise<Pull | undefined> {
  const number = state.pr?.number;
  return typeof number === "number" ? forge.pull(number) : forge.findPull(state.branch);
}

export async function openOwnPull(session: PullSession, text: string): Promise<Pull> {
  const { forge, state } = session;
  const { branch, baseBranch, ticket, config } = state;
  const body = bodyWith("", await ownPart(session, text), forge.bodyLimit).text;
  const issue = outsideTracker(config) ? undefined : ticket.issue?.id;
  const title = await titleOf(session);
  const open = (): Promise<Pull> => {
    session.notes.once(`title ${digest(title)}`);
    return forge.openPull({ branch, baseBranch, title, body, issue });
  };
  const pull = requireOpen(await createOnce(session, "pull", () => findOwnPull(session), open), state);
  if (pull.baseBranch === baseBranch) return pull;
  // An earlier run's PR is taken over, and a stack's follows the one below. Any other change is a person's to explain.
  if (state.pr?.number !== pull.number || state.parent) {
    await forge.editPull(pull, { baseBranch });
    return { ...pull, baseBranch };
  }
  throw new UserError(`${pull.url} now goes into ${pull.baseBranch}, and the run was judged against ${baseBranch}`, {
    fix: `change it back, or start over with --base ${pull.baseBranch} --fresh`,
  });
}

/** What the PR of a run that is at work has to show. The rest can wait, since each edit may start CI. */
const newsIn = ({ id, ticket }: State, { head, pictures }: PullRequest): number =>
  Number.parseInt(digest(JSON.stringify([id, ticket.digest, head, pictures])), 16);

async function editText(session: PullSession, pull: Pull, text: string): Promise<Pull | undefined> {
  const { forge, notes } = session;
  const own = await ownPart(session, text);
  const body = bodyWith(pull.body, own, forge.bodyLimit);
  if (!body.whole) notes.once("overflow");
  if (notes.when("overflow") !== undefined)
    await keepComment(session, forge.thread(pull.number), "whole-text", own).catch(
      orNotice(session, "the comment with its PR's whole text is not up to date"),
    );
  const title = await titleOf(session);
  const changes = {
    ...(body.text !== pull.body.replace(/\r\n?/g, "\n").trimEnd() && { body: body.text }),
    // One that a person has written stays.
    ...(title !== pull.title && notes.when(`title ${digest(pull.title)}`) !== undefined && { title }),
  };
  if (Object.keys(changes).length === 0) return undefined;
  if (changes.title !== undefined) notes.once(`title ${digest(title)}`);
  await forge.editPull(pull, changes);
  return { ...pull, ...changes };
}

/**
 * `pull` must be freshly read, since its body is written back. `atWork` is given where the text says only that the
 * run is at work on that PR. Returns whether it was edited.
 */
export async function showOnPull(
  session: PullSession,
  pull: Pull,
  text: string,
  draft: boolean,
  atWork?: PullRequest,
): Promise<boolean> {
  const { forge, notes, state } = session;
  // So that a PR is never out of draft with a text that says otherwise for longer than it must be.
  if (draft && !pull.draft)
    await forge.setDraft(pull, true).catch(orNotice(session, "its PR could not be made a draft"));
  const news = atWork && newsIn(state, atWork);
  let edited: Pull | undefined;
  if (news === undefined || notes.when("at work") !== news) {
    notes.note("at work", -1);
    edited = await editText(session, { ...pull, draft: draft || pull.draft }, text);
    if (news !== undefined) notes.note("at work", news);
  }
  if (!draft && pull.draft) await forge.setDraft(edited ?? pull, false);
  return edited !== undefined;
}

export function proofStatus({ verdict, head, ticket, pipeline }: State): ProofStatus {
  if (verdict?.head !== head) return { state: "pending", summary: "The proofs have to run again" };
  const count = (result: string): number => verdict.proofs.filter((each) => each.result === result).length;
  const fails = count("failed") > 0 || (pipeline.requireProven && count("proven") === 0 && !verdict.unproven);
  const others = ["holds", "judged", "deferred", "failed"]
    .filter((result) => count(result) > 0)
    .map((result) => `, ${count(result)} ${result}`);
  return {
    state: fails ? "failed" : "passed",
    summary: `${count("proven")} of ${plural(ticket.criteria.length, "criterion", "criteria")} proven${others.join("")}`,
  };
}

export async function showProof(session: PullSession, pull: Pull, commit: string, status: ProofStatus): Promise<void> {
  const { notes, forge } = session;
  const newest = `status ${commit}`;
  const these = `status ${commit} ${digest(JSON.stringify({ state: status.state, summary: status.summary }))}`;
  if ((notes.when(these) ?? -1) >= (notes.when(newest) ?? 0)) return;
  notes.note(newest);
  // From a fork, the token may not write to the repository's commits.
  await forge
    .setStatus(pull, commit, status)
    .then((isSet) => isSet && notes.note(these), orNotice(session, "its commit status was not set"));
}

const MOST_UPLOADS = 20;

/** By file: the address of each picture that is now on the forge. A run never fails for an upload. */
export async function uploadPictures(session: PullSession, pull: Pull): Promise<PullRequest["pictures"]> {
  const { state, forge, files } = session;
  if (!state.config.forge.pictures) return undefined;
  const urls = { ...state.pr?.pictures };
  for (const { name, file } of picturesOf(state).slice(0, MOST_UPLOADS)) {
    const bytes = urls[file] === undefined ? readEvidence(files, file) : undefined;
    if (!bytes) continue;
    const url = await forge
      .attach(pull, {
        name: `${safeName(path.parse(name).name)}-${file.slice(0, 6)}${path.extname(file)}`,
        type: pictureType(file),
        bytes,
      })
      .catch(orNotice(session, "its pictures were not uploaded"));
    if (url === undefined) break;
    urls[file] = url;
  }
  return urls;
}
