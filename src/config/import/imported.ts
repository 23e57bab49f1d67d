import type { ConfigInput } from "../schema.ts";

/** What `init` takes over from another tool's configuration. */
export interface Imported {
  from: string;
  config: Partial<ConfigInput>;
  /** Further files to write, by their path in the repository. */
  files: Record<string, string>;
  /** What has no counterpart here, or differs. */
  notes: string[];
}
