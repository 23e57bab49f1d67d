// Several changes that are each good on the base: in which order can they be merged, with the base green after each?
import { writeCommit } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { mergeTrees } from "../git/merge.ts";

export interface Clash {
  problem: "conflicts" | "breaks";
  why: string;
}

export interface MergeOrder<Change> {
  order: Change[];
  /** `others` is empty where the base alone is enough for the clash. */
  leftOut: (Clash & { change: Change; others: Change[] })[];
}

/** Each change is taken if it passes on top of all that were taken before it, so every step of the order was judged. */
export async function mergeOrder<Change extends { head: string }>(
  git: Git,
  base: string,
  changes: readonly Change[],
  failureOf: (merged: readonly Change[], commit: string) => Promise<string | undefined>,
): Promise<MergeOrder<Change>> {
  const commits = new Map<string, string>();
  async function clashOf(list: readonly Change[]): Promise<Clash | undefined> {
    let commit = base;
    for (const { head } of list) {
      const parents = [commit, head];
      let merged = commits.get(parents.join());
      if (merged === undefined) {
        const { tree, conflicts } = await mergeTrees(git, commit, head);
        if (conflicts.length > 0) return { problem: "conflicts", why: conflicts.join(", ") };
        merged = await writeCommit(git, { tree, parents, message: "Only to be judged\n\nRole: gantry\n" });
        commits.set(parents.join(), merged);
      }
      commit = merged;
    }
    const why = await failureOf(list, commit);
    return why === undefined ? undefined : { problem: "breaks", why };
  }

  const order: Change[] = [];
  /** Halves its way to the first change after which `change` clashes, and then tries those two alone. */
  async function blame(change: Change, known: Clash): Promise<Clash & { others: Change[] }> {
    let low = 0;
    let high = order.length;
    let clash = known;
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const found = await clashOf([...order.slice(0, middle), change]);
      if (found) [high, clash] = [middle, found];
      else low = middle + 1;
    }
    const others = order.slice(0, high);
    const partner = others.slice(-1);
    // A partner that needs one before it would clash whatever followed.
    const canPair = others.length > 1 && !(await clashOf(partner));
    const inPair = canPair ? await clashOf([...partner, change]) : undefined;
    return inPair ? { ...inPair, others: partner } : { ...clash, others };
  }

  const leftOut: MergeOrder<Change>["leftOut"] = [];
  for (const change of changes) {
    const clash = await clashOf([...order, change]);
    if (clash) leftOut.push({ change, ...(await blame(change, clash)) });
    else order.push(change);
  }
  return { order, leftOut };
}
