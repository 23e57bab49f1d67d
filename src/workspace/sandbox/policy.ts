import type { Agent } from "../../config/schema.ts";
import type { Rule } from "../../ports/sandbox.ts";
import type { Copy } from "../copies/copy.ts";

/** What a confined process may touch. */
export interface Policy {
  /** The one place of the repository's that it can change. */
  copy: Copy;
  /** For a turn: the agent whose login and model are opened. A turn may outlive its supervisor. */
  agent?: Agent;
  /** It gets the user's registry logins, so it must run nothing but the base's files. */
  hasLogins?: boolean;
  /** It may run code that gantry has made wrong on purpose. */
  sealed?: boolean;
  /** It gets `worktree.servers`. With `optional`, it also starts if one of them does not. */
  servers?: "required" | "optional";
  /** Its proxy refuses every host. */
  isOffline?: boolean;
  /** Further paths to open or close. */
  rules?: Rule[];
}
