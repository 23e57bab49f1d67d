import { checkoutStore, commitStore, type Store } from "../planning/store.ts";
import type { Subject } from "./check.ts";

/** The branch's head, or with no branch to judge, the checkout. */
export function storeOf({ branch, sources }: Subject): Store | undefined {
  return branch && branch.head !== branch.base
    ? commitStore(branch.git, branch.head)
    : sources && checkoutStore(sources.root);
}
