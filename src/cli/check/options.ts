export interface CheckOptions {
  only?: string[];
  base?: string;
  body?: string;
  label?: string[];
  profile?: string;
  author?: string;
  headBranch?: string;
  ticket?: string[];
  /** Documents to judge whole. */
  files?: string[];
  strict?: boolean;
  yes?: boolean;
  lenient?: boolean;
  draft?: boolean;
  /** Each is `name=day`. */
  warnUntil?: string[];
  localRules?: boolean;
  /** Only the base's rules count, also where it has none and the checkout has. */
  baseRules?: boolean;
  format?: "text" | "json" | "sarif" | "github";
  sarif?: string;
  json?: boolean;
}

export const namesIn = (only: readonly string[]): string[] =>
  only.flatMap((list) => list.split(/[,\s]+/)).filter(Boolean);
