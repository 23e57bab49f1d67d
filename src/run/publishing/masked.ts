// All text that leaves for a forge or a tracker passes through here. No method is passed on unseen, so the type checker
// asks about each one that a port gains.
import type { Forge } from "../../ports/forge.ts";
import type { Thread } from "../../ports/thread.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { secretsInFile } from "../../secrets/added.ts";
import { findSecrets } from "../../secrets/credentials.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";

/** Masks what looks like a credential, whether or not gantry knows its value. */
export async function maskCredentials(text: string): Promise<string> {
  const found = (await findSecrets(text, "text")).sort((one, other) => other.start - one.start);
  return found.reduce(
    (masked, { start, end }) => masked.slice(0, start) + "*".repeat(end - start) + masked.slice(end),
    text,
  );
}

const mask = (secrets: Secrets, text: string): Promise<string> => maskCredentials(secrets.mask(text));

/** People write above and below gantry's part of a PR's body, and their lines go back as they came. */
async function maskEdit(secrets: Secrets, before: string, after: string): Promise<string> {
  const there = new Set(before.split(/\r?\n/));
  const lines = after.split("\n");
  const start = lines.findIndex((line) => !there.has(line));
  if (start === -1) return after;
  const end = lines.findLastIndex((line) => !there.has(line)) + 1;
  const edited = await mask(secrets, lines.slice(start, end).join("\n"));
  return [...lines.slice(0, start), edited, ...lines.slice(end)].join("\n");
}

function maskedThread(thread: Thread, secrets: Secrets): Thread {
  return {
    list: () => thread.list(),
    canWrite: (person) => thread.canWrite(person),
    add: async (mark, markdown) => thread.add(mark, await mask(secrets, markdown)),
    edit: async (comment, mark, markdown) => thread.edit(comment, mark, await mask(secrets, markdown)),
  };
}

export function maskedForge(forge: Forge, secrets: Secrets): Forge {
  return {
    bodyLimit: forge.bodyLimit,
    access: () => forge.access(),
    rights: (commit) => forge.rights(commit),
    requiredChecks: (branch) => forge.requiredChecks(branch),
    runsOnEdit: (pull, change) => forge.runsOnEdit(pull, change),
    findPull: (branch) => forge.findPull(branch),
    pull: (number) => forge.pull(number),
    setDraft: (pull, draft) => forge.setDraft(pull, draft),
    attach: async (pull, picture) => {
      // A picture's metadata is text, and so may be a file that only has a picture's name.
      const [leak] = await secretsInFile(picture.name, picture.bytes, undefined, secrets);
      if (leak)
        throw new UserError(`${picture.name} holds a secret (${leak.rule})`, { fix: "keep it out of the picture" });
      return forge.attach(pull, { ...picture, name: await mask(secrets, picture.name) });
    },
    remarks: (number) => forge.remarks(number),
    checks: (commit, pull) => forge.checks(commit, pull),
    leavesOut: (pull, change) => forge.leavesOut(pull, change),
    thread: (number) => maskedThread(forge.thread(number), secrets),
    openPull: async ({ title, body, ...rest }) =>
      forge.openPull({ ...rest, title: await mask(secrets, title), body: await mask(secrets, body) }),
    editPull: async (pull, { title, body, ...rest }) =>
      forge.editPull(pull, {
        ...rest,
        ...(title !== undefined && { title: await mask(secrets, title) }),
        ...(body !== undefined && { body: await maskEdit(secrets, pull.body, body) }),
      }),
    reply: async (number, discussion, mark, markdown) =>
      forge.reply(number, discussion, mark, await mask(secrets, markdown)),
    setStatus: async (pull, commit, { state, summary, isLast }) =>
      forge.setStatus(pull, commit, { state, isLast, summary: await mask(secrets, summary) }),
  };
}

export function maskedTracker(tracker: Tracker, secrets: Secrets): Tracker {
  return {
    identify: (reference) => tracker.identify(reference),
    rights: (id) => tracker.rights(id),
    issue: (id) => tracker.issue(id),
    download: (url, limit) => tracker.download(url, limit),
    isOpen: (id) => tracker.isOpen(id),
    labelled: (label) => tracker.labelled(label),
    labelling: (id, label) => tracker.labelling(id, label),
    blockers: (id) => tracker.blockers(id),
    move: tracker.move?.bind(tracker),
    thread: (id) => maskedThread(tracker.thread(id), secrets),
    create: async (title, markdown) => tracker.create(await mask(secrets, title), await mask(secrets, markdown)),
  };
}
