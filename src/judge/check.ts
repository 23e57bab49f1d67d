// What a check is given, and what it answers.
import { ALWAYS_BLOCKING } from "../config/check-ids.ts";
import type { Profile } from "../config/profile.ts";
import type { Config } from "../config/schema.ts";
import type { AddedTest, Strength } from "../engine/strength.ts";
import type { Ticket } from "../engine/ticket.ts";
import type { AddedVerdict, CheckHistory, CheckVerdict, Proof, ProofVerdict, Trial } from "../engine/verdict.ts";
import type { Diff } from "../git/diff.ts";
import { checkoutStore, commitStore, type Store } from "../planning/store.ts";
import type { Rules } from "../scope/rules.ts";
import type { Remedy } from "../system/remedy.ts";
import type { Page } from "../tickets/page.ts";
import type { Trees } from "../workspace/trees.ts";
import { type Call } from "../workspace/trees.ts";

/** What is known of the pull request. */
export interface Proposal {
  body?: Page;
  headBranch?: string;
  baseBranch?: string;
  defaultBranch?: string;
  labels: readonly string[];
  author?: string;
  byBot?: boolean;
  /** Its text is not expected to be whole yet. */
  unfinished?: boolean;
}

export interface Subject {
  config: Config;
  /** The profile that the PR names. */
  profile?: Profile;
  /** The profiles that the repository uses. */
  selected: readonly Profile[];
  paths: Rules;
  pr: Proposal;
  diff?: Diff;
  tickets?: readonly Ticket[];
  /** Files that the user has named, to be judged whole. */
  documents?: readonly { file: string; text: string }[];
  /** Default: those in the table of the PR's text. */
  proofs?: {
    list: readonly Proof[];

    /** Run each just once, on this side. */
    only?: "base" | "head";
    /** The tester says that no test can fail without this change, so none has to. */
    optional?: boolean;
    /** Further tests, which only have to pass on the head. */
    added?: readonly AddedTest[];
  };

  /** Where no proofs are given, the tests that the change adds or edits are proven. */
  changedTests?: {
    /** Their failure does not fail the check. */
    onlyWarn?: boolean;
    /** The copies borrow their packages, and a changed file that the tests do not load may reach them in another way. */
    isWary?: boolean;
  };
  /** The head is the user's checkout: these files, on top of its newest commit. */
  uncommitted?: readonly string[];

  /** gantry made this branch, and refused every agent's commit that was out of scope. */
  guarded?: boolean;
  /** A reason for a weakening that stands neither in the ticket nor in the PR's text. */
  explain?: (weakening: Problem) => string | undefined;
  /** Names of the commands whose failure a person has said to go on without. */
  skippedChecks?: readonly string[];
  /** The configured commands run in the user's checkout, where CI has installed their tools. */
  inCheckout?: boolean;
  /** As YYYY-MM-DD, in UTC. */
  today: string;
  /** The checkout, and gantry's own files. */
  sources?: { root: string; assets: string };
}

/** Something that a check holds against a change, or that a reviewer should know. */
export interface Problem {
  message: string;
  file?: string;
  line?: number;
  fix?: string;
  /** The commands that `fix` names. */
  remedies?: Remedy[];
  /** Output of a command. */
  detail?: string;
  /** Who can mend it: the writer of the tests, the writer of the code (the default), or only a person. */
  area?: "tests" | "code" | "person";
  /** What sort it is, such as `skipped` for a weakened test. */
  kind?: string;
  /** Where a test shows it: `regression` if that test passes on the base. */
  defect?: "regression" | "unmet";
  /** The name of the test that it is about. */
  test?: string;
  /** Why it does not count against the change. */
  explained?: string;
}

/** What became of one new or changed test. */
export interface TestVerdict extends Omit<ProofVerdict, "ac"> {
  name: string;
  file: string;
  line?: number;
}

export interface Result extends Pick<Check, "id" | "title" | "name" | "command">, CheckHistory {
  /** `flaky`: it failed and then passed. `inherited`: it fails only as it does on the base. */
  result: CheckVerdict["result"];
  summary: string;
  problems: Problem[];
  /** What passes, and a reviewer should know. */
  notices: Problem[];
  /** The changed lines, and the most that a PR may have. */
  size?: { lines: number; limit: number };
  proofs?: ProofVerdict[];
  added?: AddedVerdict[];
  tests?: TestVerdict[];
  trial?: Trial;
  strength?: Strength;
  /** For a command with old failures: how many tests they leave undecided. */
  undecided?: number;
  foundNoTests?: boolean;
  testNames?: string[];
  /** For a command that passed and may run tests: how to run it on another tree. */
  testCall?: Call;
}

/** A check's own answer, from which the judge makes its result. */
export interface Judgement extends Partial<Omit<Result, "id" | "title" | "name" | "command">> {
  /** Its problems only warn, for this reason. */
  excused?: string;
  /** Why there is nothing to judge. */
  skipped?: string;
  /** The repository has none of the files that it reads. That fails it only where a user has named it. */
  nothingThere?: string;
  /** An input that it was not given. That fails it wherever it was asked for. */
  lacks?: Problem;
}

export interface Context {
  /** Absent where no process may be started. */
  trees?: Trees;
  /** The results of the earlier phases. */
  earlier: readonly Result[];
}

/** Checks that start processes run in this order. The others only read git, and work beside them. */
export const PHASES = ["proofs", "commands", "last", "faults"] as const;

export interface Check {
  id: string;
  title: string;
  /** For a configured command: its name under `checks`, and the command. */
  name?: string;
  command?: string;
  /** When its inputs are there: the ticket at the start, the change at the check, the PR's text on delivery. */
  stage: "start" | "check" | "deliver";
  phase?: (typeof PHASES)[number];
  /** `all`: in every profile. `code`: in those that change code. `listed`: in those that list it. */
  profiles: "all" | "code" | "listed";
  /** Unless it is asked for by name, it is left out for a change that touches none of these folders. */
  reads?: readonly string[];
  /** It only warns, unless `rules.block` lists it. */
  advisory?: boolean;
  /** With `rules.adoption: gantry`, other people's PRs are not held to it. */
  strict?: boolean;
  /** No agent can mend its failure. */
  takesPerson?: boolean;
  judge(subject: Subject, context: Context): Judgement | Promise<Judgement>;
}

export const NO_BODY: Judgement = {
  lacks: { message: "The PR's text is not known.", fix: "Save it in a file, and give that with --body." },
};

/** For a check that reads the change. */
export function onDiff(judge: (subject: Subject, diff: Diff, context: Context) => Promise<Judgement>): Check["judge"] {
  const lacks = { message: "There is no branch to judge.", fix: "Name the base branch with --base." };
  return (subject, context) => (subject.diff ? judge(subject, subject.diff, context) : { lacks });
}

/** The profile that applies, or else all that may. */
export const profilesOf = ({ profile, selected }: Subject): readonly Profile[] => (profile ? [profile] : selected);

/** The branch's head, or with no branch to judge, the checkout. */
export function storeOf({ diff, sources }: Subject): Store | undefined {
  return diff && diff.head !== diff.base ? commitStore(diff.git, diff.head) : sources && checkoutStore(sources.root);
}

export const today = (): string => new Date().toISOString().slice(0, 10);

/** Why this check's failure is only a warning today, if it is. */
export function leniency(
  { id, name, advisory }: Pick<Check, "id" | "name" | "advisory">,
  { config, today }: Pick<Subject, "config" | "today">,
): string | undefined {
  if (ALWAYS_BLOCKING.includes(id)) return undefined;
  const periods = new Map(Object.entries(config.rules.warnUntil));
  const until = periods.get(name ?? id) ?? periods.get(id);
  if (advisory && !config.rules.block.some((each) => each === id)) return "it blocks only if rules.block lists it";
  return until !== undefined && today < until ? `it blocks from ${until}` : undefined;
}
