import type { Remedy } from "../system/remedy.ts";
import type { AddedTest, Strength, TriedPatch } from "./strength.ts";

export interface Proof {
  ac: string;
  command: string | null;
  expect?: string;
  /** Why no command is possible. */
  reason?: string;
  /** Without the change it fails only some of the time, so it is run many times on both sides. */
  repeated?: boolean;
  /** It can only be true after the merge. */
  deferred?: boolean;
  /** The earlier head on which it must fail, in place of the base. */
  since?: string;
}

/** A file for a reviewer to see. `file` is its name in the run's folder of evidence. */
export interface Evidence {
  name: string;
  file: string;
}

export const isPicture = ({ file }: Pick<Evidence, "file">): boolean => /\.(?:png|jpe?g|gif|webp)$/.test(file);

export const pictureType = (file: string): string => `image/${file.replace(/.*\./, "").replace("jpg", "jpeg")}`;

/** Something that the sandbox did not allow. */
export interface Refusal {
  /** Reads after "it exited with 1, and". */
  reason: string;
  fix: string;
  /** The commands that `fix` names. */
  remedies?: Remedy[];
}

/** What one run of a command showed. */
export interface CommandResult {
  kind: "passed" | "failed" | "load-error" | "skipped" | "no-tests" | "not-shown" | "missing-command" | "timeout";
  why: string;
  tests?: { passed: number; failed: number; skipped: number };
  /** The command failed, but the test that `expect` names passed. */
  expectedPassed?: boolean;
  /** It did not pass, and the sandbox had refused it something. */
  refused?: Refusal;
  /** The test that failed, and its two values where the runner gives them. */
  failure?: { test?: string; expected?: string; got?: string };
  evidence?: Evidence[];
  /** How long it took. */
  ms?: number;
  /** An excerpt of its output. */
  output?: string;
}

export type ProofResult = "proven" | "holds" | "judged" | "deferred" | "failed";

export interface ProofVerdict extends Proof {
  result: ProofResult;
  head?: CommandResult;
  base?: CommandResult;
  hollow?: CommandResult;
  flaky?: boolean;
  /** It could not run on the base, and the hollow head could not show that it runs the change. */
  weak?: boolean;
  /** What a reader must know besides the result. */
  note?: string;
}

export interface AddedVerdict extends Pick<AddedTest, "files" | "command"> {
  head?: CommandResult;
}

/** The base's side of each proof, tried before any code was written. It stands for this tree alone. */
export interface Trial {
  base: string;
  tree: string;
  /** `isUnstarted`: its command fails in the same way without the new tests that it names. */
  proofs: (Proof & { showing: CommandResult; isUnstarted?: true })[];
}

/** What tells the check after a correction where to look first. */
export interface CheckHistory {
  /** How long the command took. */
  ms?: number;
  hasTests?: boolean;
  /** The first of the tests that fail, and did not on the base. */
  failing?: { name: string; title?: string; file?: string }[];
}

export interface CheckVerdict extends CheckHistory {
  name: string;
  command: string;
  /** `skipped`: the change touches none of its paths. `warned`: it failed within its warning period. */
  result: "passed" | "flaky" | "inherited" | "failed" | "warned" | "skipped";
  /** How many tests fail or cannot load on the base too, and so say nothing of the change. */
  undecided?: number;
  why?: string;
}

/** Of a check that is built into gantry. */
interface RuleVerdict {
  id: string;
  title: string;
  result: CheckVerdict["result"];
  why?: string;
}

/** Something that makes the tests or the checks worth less than they were on the base. */
export interface Concern {
  kind: string;
  path: string;
  line?: number;
  summary: string;
  /** Who accounted for it, and how. Without this it fails the check. */
  explained?: string;
}

export interface Resolution {
  commit: string;
  files: string[];
  /** The start of each file's diff against git's own merge. */
  diff: string;
}

/** What may call for a further agent's turn. */
export type Risk =
  "several-lines" | "large" | "migration" | "dependency" | "security" | "edited-tests" | "uncaught-faults";

export interface Verdict {
  head: string;
  base: string;
  proofs: ProofVerdict[];
  checks: CheckVerdict[];
  concerns: Concern[];
  /** Some checks have not run: an earlier one failed, or they run beside the validator's turn. */
  isPartial?: true;
  changedLines: number;
  /** Those that the change has, each with what shows it. Absent unless all else passed. */
  risks?: Partial<Record<Risk, string>>;
  rules?: RuleVerdict[];
  /** The change is over the size limit, which only a person can waive. */
  oversize?: { lines: number; limit: number };
  /** Criteria whose test of the head `provenAt` fails here. Absent unless all else passed. */
  rewritten?: { ac: string; provenAt: string; why: string }[];
  /** Nothing is proven, as the tester foretold. `inert`: only documents, tests and comments have changed. */
  unproven?: "inert" | "code";
  /** Only documents, tests and comments have changed. */
  isInert?: boolean;
  /** What has changed since the head that the reviewers last read whole. */
  correction?: { since: string; isSmall: boolean };
  /** All that has changed since the work was last read is a line for a request, and has no risk. */
  needsNoReading?: true;
  /** What the branch leaves for later agents. */
  notes?: { scope: string[]; text: string }[];
  /** The files that change a database's schema. */
  migrations?: string[];
  /** The lines that name what the change newly depends on. */
  dependencies?: { file: string; lines: string[] }[];
  /** The merges on the branch that git could not make by itself, or that somebody altered. */
  resolutions?: Resolution[];
  /** Of a branch that is being verified: what fails there, and passes only with the tester's changes. */
  unmended?: string[];
  strength?: Strength;
  /** Why there is no `strength`. */
  noFaults?: string;
  /** The validator's tests, on this head. */
  added?: AddedVerdict[];
  /** The wrong patches that once passed the tests, on this head. */
  patches?: TriedPatch[];
  /** Exported names and signatures that are gone or changed, each in words. */
  exports?: { file: string; message: string }[];
  /** Those that the change matches. */
  specialists?: { name: string; blocks: boolean }[];
}

/** A proof, with the commits on which it was proven. */
export interface EarlierProof {
  head: string;
  base: string;
  command: string;
  expect?: string;
}

export interface Explanation {
  file: string;
  ac: string;
  reason: string;
}
