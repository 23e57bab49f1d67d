// Tells an edit of a ticket's file from git putting another version in its place, as `git switch` and `git stash` do.
import fs from "node:fs";
import path from "node:path";
import { essence, type Ticket } from "../engine/ticket.ts";
import type { Git } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import type { TicketFiles } from "../ports/ticket-files.ts";
import { resolved } from "../system/files.ts";
import { decode } from "../system/text.ts";
import { isTextOf } from "./pinned-ticket.ts";

type Checkout = NonNullable<Ticket["checkout"]>;

/** A switch of branch may take a ticket's whole folder away. */
const nearestFolder = (file: string): string =>
  fs.existsSync(path.dirname(file)) ? path.dirname(file) : nearestFolder(path.dirname(file));

/** Where HEAD stands in the checkout that holds this file, if one does. */
export async function checkoutOf(git: Git, file: string): Promise<Checkout | undefined> {
  const args = ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"];
  const { code, stdout } = await git.attempt(["-C", nearestFolder(resolved(file)), ...args]);
  const [commit = "", ref = ""] = stdout.toString().split("\n");
  return code === 0 ? { commit, branch: ref.startsWith("refs/heads/") ? ref : null } : undefined;
}

/** The ticket's new text, if a person has edited its file, with or without a commit. */
export async function editOf(
  { git, root }: Repo,
  tracker: TicketFiles,
  ticket: Ticket,
): Promise<{ text: string; checkout?: Checkout } | undefined> {
  if (ticket.source === null || ticket.issue) return undefined;
  const file = resolved(path.resolve(root, ticket.source));
  const text = await tracker.text(file);
  const pinned = ticket.checkout;
  if (text !== undefined && (await isTextOf(ticket, text))) return undefined;

  const checkout = await checkoutOf(git, file);
  const read = async (...args: string[]): Promise<string | undefined> => {
    const { code, stdout } = await git.attempt(["-C", nearestFolder(file), ...args]);
    return code === 0 ? decode(stdout).replace(/\r\n?/g, "\n") : undefined;
  };
  const own = path.relative(nearestFolder(file), path.dirname(file)) || ".";
  const textAt = (commit: string): Promise<string | undefined> =>
    tracker.text(file, {
      read: (name) => read("cat-file", "blob", `${commit}:./${path.join(own, name)}`),
      list: async (folder) => {
        const names = await read("ls-tree", "-r", "-z", "--name-only", commit, "--", path.join(own, folder));
        return (names?.split("\0") ?? []).filter(Boolean).map((name) => path.relative(own, name));
      },
    });
  const differs = async (commit: string, other: string): Promise<boolean> =>
    essence((await textAt(commit)) ?? "") !== essence(other);
  if (!checkout) return text === undefined ? undefined : { text };

  if (text !== undefined) {
    if (await differs("HEAD", text)) return { text, checkout };
    if (pinned && pinned.branch !== null && pinned.branch === checkout.branch) {
      if (await differs(pinned.commit, text)) return { text, checkout };
      // An uncommitted edit is gone. Either the person undid it, or it is stashed.
      for (const stash of (await read("stash", "list", "--format=%H"))?.split("\n").filter(Boolean) ?? [])
        if (await isTextOf(ticket, (await textAt(stash)) ?? "")) return undefined;
      return { text, checkout };
    }
    // On another branch, only what was committed since the switch to it is an edit.
    const arrival = await read("log", "--walk-reflogs", "-1", "--grep-reflog=^checkout: ", "--format=%H", "HEAD");
    if (checkout.branch !== null && (!arrival || (await differs(arrival.trim(), text)))) return { text, checkout };
  }

  // The person may have committed an edit on the ticket's own branch, and then switched away.
  const tip = pinned?.branch ? (await read("rev-parse", "--verify", pinned.branch))?.trim() : undefined;
  const there = tip === undefined ? undefined : await textAt(tip);
  if (!pinned || tip === undefined || there === undefined || (await isTextOf(ticket, there))) return undefined;
  return (await differs(pinned.commit, there)) ? { text: there, checkout: { ...pinned, commit: tip } } : undefined;
}
