import type { Agent, Config } from "../config/schema.ts";
import type { Remedy } from "../system/remedy.ts";
import type { Child, Delivery, Digests, FeatureRequest, Parent, Top } from "./feature/feature.ts";
import type { Pipeline, Role } from "./pipeline.ts";
import type { Probe, Probed } from "./probes.ts";
import type { AddedTest, Rework, TriedPatch } from "./strength.ts";
import type { Criterion, Origin, Ticket } from "./ticket.ts";
import type { Evidence, Explanation, Proof, Trial, Verdict } from "./verdict.ts";

/** The version of the record that this release writes, and the newest that it reads. */
export const RECORD_VERSION = 3;

export interface Usage {
  usd?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** What Copilot bills in place of dollars. */
  premiumRequests?: number;
}

export interface NewFinding {
  severity: "blocking" | "major" | "minor";
  /** Whose job it is: the writer of tests, or of code. */
  area: "tests" | "code";
  summary: string;
  file?: string;
  line?: number;
  /** Where a test backs it: `regression` if that test passes on the base. */
  kind?: "regression" | "unmet";
  /** The criterion that it is about. */
  ac?: string;
  /** The file of the validator's test that shows it. */
  test?: string;
  /** The command of the probe whose difference it is. */
  probe?: string;
  /** The name of the configured command that raised it. */
  check?: string;
  /** Output of the command that failed. */
  detail?: string;
  /** How a person can lift it, if the agents cannot mend it. */
  remedy?: Remedy;
  /** It needs no change of the work to lapse, so its seat is asked again in any case. */
  saidOnce?: boolean;
  /** It comes from a specialist that does not block, so it sends nothing back, whatever its severity. */
  advisory?: boolean;
}

export interface Response {
  finding: string;
  response: string;
  contested?: boolean;
  evidence?: string;
}

/** The parts of a handoff that gantry understands, with the outcome derived from them. */
export interface TurnReport {
  outcome: string;
  summary: string;
  /** Of this turn's commit. */
  subject?: string;
  /** Of the whole change. `sections` fill in the project's template. */
  title?: string;
  description?: string;
  sections?: { heading: string; text: string }[];
  /** What the validator has saved for a reviewer to see. */
  evidence?: Evidence[];
  findings?: NewFinding[];
  proofs?: Proof[];
  /** Why no test can fail without this change. */
  nothingToProve?: string;
  criteria?: Criterion[];
  responses?: Response[];
  explanations?: Explanation[];
  assumptions?: string[];
  deviations?: string[];
  traceability?: { ac: string; files: string[] }[];
  validation?: { ac: string; result: "passed" | "failed" | "not_verified"; evidence: string }[];
  /** The validator's tests that have joined the branch. */
  tests?: AddedTest[];
  /** The validator's new probes, and what all of the run's probes showed. */
  probes?: Probe[];
  probed?: Probed;
  /** What a tester has done to such tests. */
  reworks?: Rework[];
  /** A reviewer's, as gantry found them. */
  wrongPatches?: TriedPatch[];
  /** For the memory. */
  notes?: { paths: string[]; text: string }[];
  /** The handoff of a step with a schema of its own. */
  data?: unknown;
}

/** A commit that gantry made. While a merge has `conflicts`, it stays off the branch. */
export interface Written {
  commit: string;
  conflicts?: string[];
  /** New files that are named like tests, and that the product imports. They are code from now on. */
  imported?: string[];
  /** Its files that an earlier turn's commit left out. */
  restored?: string[];
}

/** A file that a turn wrote and that is not on the branch, or a folder of many, which ends in `/`. */
export interface LeftOut {
  path: string;
  why: "ignored" | "written" | "placeholder" | "scope" | "refused";
  /** The commit that holds it, unless it is too large. */
  kept?: string;
}

export type TurnResult = TurnEnding & { leftOut?: LeftOut[] };

/** `kept` is the commit that holds work which was set aside. */
type TurnEnding =
  /** `proposal` offers the tester what a developer changed in the tests. */
  | { kind: "answered"; account: TurnReport; written?: Written; proposal?: NewFinding }
  | { kind: "asked"; question: string; written?: Written; kept?: string }
  | { kind: "blocked"; reason: string; fix?: string; remedies?: Remedy[]; written?: Written; kept?: string }
  /** With `held`, it only waits for a person to allow its protected paths. */
  | {
      kind: "rejected";
      paths: string[];
      protectedPaths: string[];
      finding: NewFinding;
      kept: string;
      held?: TurnReport;
    }
  | { kind: "crashed"; reason: string; kept?: string }
  | { kind: "rate-limited"; until: number; said?: string; kept?: string }
  /** The agent could not work at all, through no fault of its own. */
  | { kind: "unusable"; reason: string; fix: string; remedies?: Remedy[]; kept?: string }
  /** It was cancelled, died unseen as in a restart of the machine, or failed while its login was renewed. */
  | { kind: "lost"; loginRenewed?: boolean; kept?: string };

export interface Stop {
  status: "ready" | "awaiting_human" | "blocked" | "failed";
  cause:
    | "done"
    | "question"
    | "gate"
    | "deferral"
    | "waiver"
    | "rewritten"
    | "unproven"
    | "protected"
    | "impasse"
    | "base"
    | "rounds"
    | "cost"
    | "crashes"
    | "agent"
    | "children"
    | "objection"
    | "problem";
  reason: string | null;
  fix?: string;
  /** The commands that `fix` names. Without them, `resume` follows the fix. */
  remedies?: Remedy[];
  /** The digest of an edited ticket's text, which `resume` accepts. */
  held?: string;
}

export interface Trust {
  /** Its code or its ticket is a stranger's. With `withheld`, it gets none of the user's files and variables. */
  stranger?: "withheld" | "trusted";
  /** Where agents wrote the base too: the last commit that they did not. */
  base?: string;
}

export interface Started {
  type: "started";
  version: number;
  run: string;
  /** Tells this run from an earlier one of the same name. */
  id: string;
  pipeline: Pipeline;
  config: Config;
  ticket: Ticket;
  branch: string;
  baseBranch: string;
  base: string;
  head: string;
  /** The ref of somebody else's branch, which this run verifies. */
  follows?: string;
  /** The PR of that branch. */
  pr?: PullRequest;
  allowedPaths: string[];
  /** Missing in a run that began when the sandbox held neither setup nor the network. */
  trust?: Trust;
  /** What the base shows about its tests, as further globs. */
  testLayout?: string[];
  /** The project's own template for pull requests. */
  template?: string;
  /** Missing in a run that began when `limits.cost` passed over agents that report no dollars. */
  enforcesCost?: boolean;
  /** The issue that its feature was built from. */
  partOf?: Pick<Origin, "mention" | "titlePrefix"> & { url: string };
  feature?: FeatureRequest;
  parent?: Parent;
  /** Added by the record. */
  at?: string;
}

/** Who is asked in a step. */
export interface Seating {
  focus: string | null;
  /** The further focuses that it reviews for. */
  covers: string[];
  /** Its earlier objection still stands, so it is not asked again. */
  outcome: string | null;
}

export interface Entered {
  type: "entered";
  step: string;
  round: number;
  because: string;
  /** Missing from the records of 0.2.0 and earlier. */
  seats?: Seating[];
  /** The work moves on, and is not sent back, so the step's conditions apply. */
  maySkip?: true;
  /** The stronger agent takes over from a developer that has failed, and starts without its code. */
  startsOver?: true;
}

export interface TurnStarted {
  type: "turn-started";
  turn: number;
  step: string;
  focus: string | null;
  role: Role;
  attempt: number;
  agent: Agent;
  head: string;
  /** The further focuses that it reviews for. */
  covers?: string[];
  /** It works on the base, and does not see the branch. */
  isBlind?: true;
  /** The findings that it is given. */
  findings: string[];
  /** No agent is called: it takes over the work of a turn that was held. */
  takes?: HeldTurn;
}

export interface HeldTurn {
  kept: string;
  account: TurnReport;
  paths: string[];
}

export interface Merged extends Written {
  base: string;
  /** By a conflict's path: what git says of it. */
  described?: Record<string, string>;
}

/** Both are null on a forge where the PR is just the branch. */
export interface PullRequest {
  number: number | null;
  url: string | null;
  /** What was last seen on its branch, if it is the run's own PR on a forge. */
  head?: string;
  /** By a piece of evidence's `file`: where the forge serves it. */
  pictures?: Record<string, string>;
}

/** What a forge's checks said of a head. `no-ci` and `filtered` are the two reasons for which there may be none. */
export interface Ci {
  head: string;
  result: "green" | "no-ci" | "filtered" | "none" | "failed" | "approval" | "pending";
  checks: { name: string; result: string }[];
}

/** A maintainer's comment. */
export interface MaintainerComment {
  author: string;
  text: string;
}

/** A maintainer's comment on the PR, which becomes a finding and gets a reply. */
export interface Feedback extends MaintainerComment, Pick<NewFinding, "area" | "file" | "line"> {
  id: string;
  discussion?: string;
  /** It asks for changes, and has no words of its own. */
  isBare?: true;
}

export interface ProgramEnded {
  type: "program-ended";
  step: string;
  outcome: string;
  findings?: NewFinding[];
  trial?: Trial;
  probed?: Probed;
  verdict?: Verdict;
  merged?: Merged;
  pr?: PullRequest;
  ci?: Ci;
  /** Whether its checks and proofs ran in a sandbox. */
  sandboxed?: boolean;
  /** Only a person can go on from here; `outcome` is then "blocked". */
  problem?: { reason: string; fix: string } & Partial<Pick<Stop, "status" | "cause" | "remedies">>;
  /** The new head, where it has written something. */
  commit?: string;
}

/** What a person tells a run. `by` names one who did so in a comment. */
export type Message =
  | { type: "resumed" }
  | { type: "paused" }
  | { type: "cancelled"; because?: string }
  | { type: "retried" }
  | { type: "round-allowed"; by?: string }
  | { type: "path-allowed"; path: string }
  | { type: "host-allowed"; host: string }
  | { type: "check-skipped"; name: string }
  | { type: "answered"; question: string; answer: string; by?: string }
  /** `note` is for the agent that works next. */
  | { type: "approved"; choice: string; gate: number; seen?: string; unattended?: boolean; note?: string }
  | { type: "rejected"; text: string; gate: number }
  | { type: "steered"; role: Role; text: string; by?: string }
  | { type: "agent-set"; role: Role; agent: Agent }
  /** `requests` become criteria. They are missing from the records of 0.2.0 and earlier. */
  | { type: "revised"; text: string; feedback?: readonly Feedback[]; requests?: readonly string[] }
  /** To a ready run: judge your merge with the base as it is now. */
  | { type: "base-moved" }
  /** Stand on this branch, and merge it in. A feature tells its increment the very commit. */
  | { type: "rebased"; baseBranch: string; onto: string | null }
  | { type: "child-ended" }
  | { type: "config-reloaded"; config: Config; pipeline: Pipeline };

export type Event =
  | Started
  | Entered
  /** None of the step's conditions holds, so the work passes it by. */
  | { type: "skipped"; step: string; because: string }
  | TurnStarted
  | { type: "turn-ended"; turn: number; result: TurnResult; usage?: Usage; sandboxed?: boolean }
  | { type: "waited"; focus: string | null }
  | ProgramEnded
  /** The branch is at `tip`, and nothing else has changed outside. */
  | { type: "synced"; tip: string | null }
  /** Somebody else committed. With `kept`, their work and the last turn's could not be combined. */
  | {
      type: "head-moved";
      head: string;
      tip: string | null;
      base: string;
      followed?: string;
      pushed?: string;
      kept?: string;
    }
  | { type: "base-merged"; merged: Merged; tip: string }
  /** The head is as good merged with this commit of the base. The merge is not put on the branch. */
  | { type: "base-tried"; base: string }
  /** All before this was recorded by another clone. */
  | { type: "retrieved" }
  | { type: "documents-read"; documents: Digests }
  /** `commit` is the feature's new head, with an increment merged in. */
  | { type: "children-changed"; children: Child[]; delivery?: Delivery; commit?: string; top?: Top }
  | { type: "comments-read"; comments: MaintainerComment[] }
  | { type: "ticket-changed"; ticket: Ticket }
  | ({ type: "stopped" } & Stop)
  | (Message & { message?: string });

/** An event as one line of the record holds it. */
export type Recorded = Event & { seq: number; at: string };
