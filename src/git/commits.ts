import { UserError } from "../system/errors.ts";
import { inert } from "./forge-keywords.ts";
import { type Git, gitFailure } from "./git.ts";

interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
}

const SIGNING_TIME = 30_000;

export function wantsSigning(settings: ReadonlyMap<string, string>): boolean {
  return /^(true|yes|on|[1-9]\d*)$/i.test(settings.get("commit.gpgsign") ?? "");
}

/**
 * Makes a commit object under the user's identity. No hook runs, and no ref moves.
 * Messages quote tickets, agents and branch names, so none may tell a forge what to do.
 */
export async function writeCommit(git: Git, { tree, parents, message }: NewCommit, sign = false): Promise<string> {
  const args = ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent]), sign ? "-S" : "--no-gpg-sign"];
  // A sign-off must keep its address as it is.
  const input = message.replace(/^[^]*?(?=\nSigned-off-by: .*\n$|$)/, inert);
  const result = await git.attempt(args, { input, unattended: sign ? SIGNING_TIME : undefined });
  if (result.code === 0) return result.stdout.toString().trim();
  if (!sign) throw gitFailure(args, result);
  throw new UserError("git cannot sign a commit without a terminal", {
    why: result.stderr.trim(),
    fix: "unlock your key in gpg-agent or ssh-agent, or turn signing off here: git config commit.gpgsign false",
  });
}

/** Keeps work that is set aside from being pruned. The ref's name ends in the commit's, so none is ever replaced. */
export async function keep(git: Git, run: string, label: string, commit: string): Promise<string> {
  const ref = `refs/gantry-kept/${run}/${label}-${commit.slice(0, 10)}`;
  await git(["update-ref", ref, commit]);
  return ref;
}
