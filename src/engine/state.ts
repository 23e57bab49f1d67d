import type { Agent, Config } from "../config/schema.ts";
import type { Amendment } from "./amendments.ts";
import type { Decision } from "./decision.ts";
import type {
  Ci,
  Feedback,
  HeldTurn,
  LeftOut,
  MaintainerComment,
  NewFinding,
  PullRequest,
  Response,
  Started,
  Stop,
  TurnReport,
  TurnStarted,
} from "./events.ts";
import { type FeatureState, type Parent, startFeature } from "./feature/feature.ts";
import { type Directive, focusesOf, isAgentStep, type Pipeline, type Role, seatOf, type Step } from "./pipeline.ts";
import type { Probe, Probed } from "./probes.ts";
import type { AddedTest, TriedPatch } from "./strength.ts";
import type { Criterion, Ticket } from "./ticket.ts";
import type { EarlierProof, Explanation, Proof, Trial, Verdict } from "./verdict.ts";

export interface Finding extends NewFinding {
  id: string;
  by: Role | "gantry" | "person";
  /** The seat that raised it and will judge the response. Null where a response settles it. */
  reviewer: string | null;
  round: number;
  /** `noted` is a minor finding. `withdrawn` and `upheld` are the reviewer's word on a contested one. */
  status: "open" | "answered" | "noted" | "settled" | "superseded" | "withdrawn" | "upheld";
  response?: Response;
  /** A turn has answered it, and neither changed anything nor contested it. */
  ignored?: boolean;
  /** The comment on the PR that it came from. */
  remark?: Pick<Feedback, "id" | "discussion">;
}

export interface Question {
  id: string;
  role: Role;
  question: string;
  answer?: string;
}

/** One turn's place in the current step. A parallel step has several. */
export interface Seat {
  focus: string | null;
  /** The further focuses that it reviews for. */
  covers: string[];
  crashes: number;
  running: TurnStarted | null;
  outcome: string | null;
  /** What went wrong with the last attempt, and where its work is kept. */
  setback: { reason: string; kept?: string } | null;
  waitUntil: number | null;
  /** Rate limits in a row. */
  waits: number;
  /** Turns that were repeated with a renewed login. */
  renewals: number;
  /** How many of the role's agents have given way to their fallback. */
  fallbacks: number;
  /** When the first of those that met a rate limit is free again. */
  limitedUntil: number | null;
  question: Question | null;
  stop: Stop | null;
  /** Its last turn changed protected files that the ticket calls for. */
  held: HeldTurn | null;
}

/** The step that the run is in. */
export interface CurrentStep {
  step: string;
  /** The step that the run was in before. */
  from?: string;
  /** Nothing has been done in it yet, and its conditions apply. */
  maySkip: boolean;
  /** Its turn starts without the code that the branch has. */
  startsOver: boolean;
  seats: Seat[];
  /** Of a program or a gate, or of a turn that was rejected. */
  outcome: string | null;
  problem: Stop | null;
  /** Paths for which the turn was rejected, and those among them that are protected. */
  rejected: { paths: string[]; protectedPaths: string[] } | null;
}

/** Something from outside that decides the next step in place of an outcome. */
type Interruption =
  | "side-effects"
  | "ticket"
  | "proofs"
  | "no-proof"
  | "proposal"
  | "revision"
  | "turn-lost"
  | "turn-allowed"
  | "verdict";

export interface State {
  run: string;
  id: string;
  startedAt: string;
  pipeline: Pipeline;
  config: Config;
  ticket: Ticket;
  branch: string;
  baseBranch: string;
  follows: { ref: string; commit: string } | null;
  feature: FeatureState | null;
  parent: Parent | null;
  partOf: Started["partOf"];

  /** The merge base. */
  base: string;
  head: string;
  /** Where the branch was last seen. It trails `head` until a new commit has been put on it. */
  tip: string | null;
  conflict: { parents: [string, string]; paths: string[]; described?: Record<string, string> } | null;
  baseMerged: boolean;
  /** Clean merges of the base into this work. */
  baseMerges: number;
  /** The run stopped on a problem that a newer base may have mended. */
  wantsBase: boolean;
  /** The run was ready, and its merge with a newer base is yet to be judged. */
  hasBaseMoved: boolean;
  /** The newest commit of the base with which this head was judged, though the branch does not hold it. */
  triedBase: { head: string; base: string } | null;
  /** The merge base when the run was moved to another base branch, which may have that work without its commits. */
  formerBase: string | null;
  synced: boolean;

  visit: CurrentStep | null;
  visited: Set<string>;
  /** By step: why the work passed it by, when it last came there. */
  skipped: Map<string, string>;
  lastWriter: string | null;
  interruptions: Set<Interruption>;
  /** A developer has written code for the ticket as it is now. */
  hasCode: boolean;
  /** The head from which the developer first started, with the merge base of that time. */
  beforeCode: { head: string; base: string } | null;
  /** How often work has been sent back to the developer. */
  developerFailures: number;
  hasStrongerDeveloper: boolean;
  /** The developer's turn was left out after the tester's, so a failed check calls it at no round's cost. */
  owesDeveloper: boolean;
  /** The round in which a developer last proposed tests. A second proposal in it costs a round. */
  proposedIn: number | null;
  /** By step: what it last held against the work. */
  lastObjections: Map<string, readonly NewFinding[]>;
  /** Why another round would end as the last one did. */
  impasse: string | null;
  round: number;
  /** Those before the last `revise`, which counts from 0 again. */
  earlierRounds: number;
  extraRounds: number;
  stop: Stop | null;
  /** Counts stops at a gate, so that a decision is bound to the gate that was shown. */
  gates: number;
  /** The gates that were approved without a person. */
  unattendedGates: string[];
  paused: boolean;
  cancelled: boolean;
  /** Where it was no person who cancelled it. */
  cancelledBecause?: string;
  /** Counts `resume`s, after each of which work trees are set up again. */
  resumes: number;

  /** The developer's words for the whole change. Without a description, its first summary stands for one. */
  title: string | null;
  description: string | null;
  sections: Map<string, string>;
  template: string | null;
  /** An agent has written the criteria. */
  isShaped: boolean;
  proposed: Criterion[] | null;
  /** The same for `parent.siblings`, by seat. */
  siblingCriteria: Record<"proposed" | "agreed", Record<string, Criterion[]>>;
  proofs: Proof[];
  /** Why the tester thinks that no test can fail without this change. */
  nothingToProve: string | null;
  /** By kind: what a person has said yes to. Those of `protected` are the paths that agents may change. */
  consents: Record<"deferral" | "rewritten" | "waiver" | "unproven" | "protected", Set<string>>;
  trial: Trial | null;
  /** The newest merge base on which a proof was seen to fail. */
  redBase: string | null;
  verdict: Verdict | null;
  /** It outlives a correction: the head that was last judged, and each command's newest result. */
  judged: Pick<Verdict, "head" | "checks"> | null;

  addedTests: AddedTest[];
  wrongPatches: TriedPatch[];
  probes: Probe[];
  /** What they showed on this head's code. */
  probed: Probed | null;
  /** The work has gone back to the developer for differences alone. */
  wasProbeReturned: boolean;
  /** By seat: the outcome with which it let this work pass. */
  approvals: Map<string, string>;
  /** By a reviewer's seat: the one that read the last change in its place. */
  coveredBy: Map<string, string>;
  /** By seat: the outcome with which it sent this very work back. */
  objections: Map<string, string>;
  /** By a reviewer's seat: the head of which it last read the whole change. */
  readWhole: Map<string, string>;

  /** The run is at work on a person's requests, and no tester has written for them. */
  isRevising: boolean;
  /** From a request until somebody reads the work again: the head that was read, and who approved it. */
  lastRead: { head: string; approvals: Map<string, string> } | null;

  /** By a criterion's text: the test that last proved it. */
  provenBy: Map<string, EarlierProof>;

  amendments: Amendment[];

  findings: Finding[];
  /** Those of `findings` that are open, answered or noted. */
  unsettled: Finding[];
  findingCounts: Map<string, number>;
  /** By seat: its newest account. */
  accounts: Map<string, TurnReport>;
  assumptions: Set<string>;
  deviations: Set<string>;
  /** By file: the newest. */
  explanations: Map<string, Explanation>;
  /** The newest for each role, file and criterion. */
  reasons: Map<string, Explanation & { role: Role }>;

  questions: Question[];
  /** Those of them that the ticket itself leaves open. */
  ticketQuestions: Question[];
  /** `isHeard`: an agent has had it in a prompt. */
  directives: (Directive & { isHeard?: boolean })[];
  decisions: Decision[];
  agents: Partial<Record<Role, Agent>>;

  allowedHosts: Set<string>;
  trust: Started["trust"];
  /** Those that were replaced by a reload. */
  earlierConfigs: Config[];
  skippedChecks: Set<string>;
  testLayout: readonly string[];
  /** Files that the run added and that are code, though they are named like tests. */
  imported: string[];
  /** By path. */
  leftOut: Map<string, LeftOut>;
  messages: Set<string>;

  /** What maintainers say on the ticket. */
  comments: MaintainerComment[];
  /** The digest of the edited text that a person has accepted. */
  acceptedText: string | null;
  pr: PullRequest | null;
  ci: Ci | null;
  lastTurn: number;
  /** `unpriced` counts the turns that reported no dollars. */
  cost: {
    usd: number | null;
    turns: number;
    unpriced: number;
    inputTokens: number;
    outputTokens: number;
    premiumRequests: number;
  };
  /** Whether the run stops for an agent against which `limits.cost` cannot be held. */
  enforcesCost: boolean;
  /** A role whose agent has answered and reported no dollars. */
  unpricedRole: Role | null;
  /** For each turn and each judging so far: whether it ran in a sandbox. */
  sandboxed: Set<boolean>;
}

export function initialState(started: Started): State {
  const { run, id, pipeline, config, ticket, branch, baseBranch, base, head } = started;
  return {
    run,
    id,
    pipeline,
    config,
    ticket,
    branch,
    baseBranch,
    base,
    head,
    follows: started.follows === undefined ? null : { ref: started.follows, commit: head },
    startedAt: started.at ?? "",
    feature: started.feature ? startFeature(started.feature) : null,
    parent: started.parent ?? null,
    partOf: started.partOf,
    tip: null,
    conflict: null,
    baseMerged: false,
    baseMerges: 0,
    wantsBase: false,
    hasBaseMoved: false,
    triedBase: null,
    formerBase: null,
    synced: false,
    visit: null,
    visited: new Set(),
    skipped: new Map(),
    lastWriter: null,
    interruptions: new Set(),
    hasCode: false,
    beforeCode: null,
    developerFailures: 0,
    hasStrongerDeveloper: false,
    owesDeveloper: false,
    proposedIn: null,
    lastObjections: new Map(),
    impasse: null,
    round: 0,
    earlierRounds: 0,
    extraRounds: 0,
    stop: null,
    gates: 0,
    unattendedGates: [],
    paused: false,
    cancelled: false,
    resumes: 0,
    title: null,
    description: null,
    sections: new Map(),
    template: started.template ?? null,
    isShaped: started.parent?.isShaped ?? false,
    proposed: null,
    siblingCriteria: { proposed: {}, agreed: {} },
    proofs: [],
    nothingToProve: null,
    consents: {
      deferral: new Set(),
      rewritten: new Set(),
      waiver: new Set(),
      unproven: new Set(),
      protected: new Set(started.allowedPaths),
    },
    trial: null,
    redBase: null,
    verdict: null,
    judged: null,

    addedTests: [],
    wrongPatches: [],
    probes: [],
    probed: null,
    wasProbeReturned: false,
    approvals: new Map(),
    coveredBy: new Map(),
    objections: new Map(),
    readWhole: new Map(),

    isRevising: false,
    lastRead: null,
    provenBy: new Map(),

    amendments: [],

    findings: [],
    unsettled: [],
    findingCounts: new Map(),
    accounts: new Map(),
    assumptions: new Set(),
    deviations: new Set(),
    explanations: new Map(),
    reasons: new Map(),
    questions: [],
    ticketQuestions: [],
    directives: (started.parent?.directives ?? []).map((directive) => ({ ...directive })),
    decisions: [],
    agents: {},

    allowedHosts: new Set(),
    trust: started.trust,
    earlierConfigs: [],
    skippedChecks: new Set(),
    testLayout: started.testLayout ?? [],
    imported: [],
    leftOut: new Map(),
    messages: new Set(),
    comments: [],
    acceptedText: null,
    pr: started.pr ?? null,
    ci: null,
    lastTurn: 0,
    cost: { usd: null, turns: 0, unpriced: 0, inputTokens: 0, outputTokens: 0, premiumRequests: 0 },
    enforcesCost: started.enforcesCost ?? false,
    unpricedRole: null,
    sandboxed: new Set(),
  };
}

export const hasForge = ({ forge }: Config): boolean => (forge.type ?? "local") !== "local";

/** A run that verifies somebody else's branch opens no PR, nor does an increment that goes into its feature's branch. */
export const ownsPull = ({ config, follows, parent }: State): boolean =>
  hasForge(config) && !follows && parent?.pull !== false;

/** Whether it merges its own base. An increment's is its feature's business, and a verified branch's is its owner's. */
export const followsBase = ({ follows, parent, feature, pipeline }: State): boolean =>
  feature ? feature.delivery === "branch" && feature.children.length > 0 : !follows && !parent && !pipeline.delivers;

export const maxRounds = (state: State): number => state.config.limits.rounds + state.extraRounds;

export function sandboxUse({ sandboxed }: State): "on" | "off" | "partly" | null {
  if (sandboxed.size === 0) return null;
  return sandboxed.size > 1 ? "partly" : sandboxed.has(true) ? "on" : "off";
}

export function runningTurns(state: State): TurnStarted[] {
  return state.visit?.seats.flatMap((seat) => seat.running ?? []) ?? [];
}

/** What a seat works on, and what was last proposed for it. Only a shaper's seat may have another increment's ticket. */
export function ticketAt(state: State, focus: string | null): { ticket: Ticket; proposed: Criterion[] } {
  const sibling = state.parent?.siblings?.[focus ?? ""];
  return sibling
    ? { ticket: sibling, proposed: state.siblingCriteria.proposed[focus ?? ""] ?? [] }
    : { ticket: state.ticket, proposed: state.proposed ?? [] };
}

/** The other increments whose criteria the gate is also about. */
export function siblingProposals({
  parent,
  siblingCriteria,
}: State): { run: string; title: string; criteria: Criterion[] }[] {
  return Object.entries(parent?.siblings ?? {}).flatMap(([seat, { id, title }]) => {
    const criteria = siblingCriteria.proposed[seat];
    return criteria ? [{ run: id, title, criteria }] : [];
  });
}

/** It has stopped short of ready, and only a person can move it. */
export const isHeld = ({ stop, paused, cancelled }: State): boolean =>
  !cancelled && (stop ? stop.status !== "ready" : paused);

export function openQuestions(state: State): Question[] {
  if (state.cancelled) return [];
  const asked = state.visit?.seats.flatMap((seat) => seat.question ?? []) ?? [];
  return [...state.ticketQuestions.filter(({ answer }) => answer === undefined), ...asked];
}

/** Each seat's newest account, in the pipeline's order. */
export function accountsOf(state: State): { name: string; step: Step; seat: string; account: TurnReport }[] {
  return Object.entries(state.pipeline.steps).flatMap(([name, step]) =>
    (isAgentStep(step) ? focusesOf(step) : []).flatMap((focus) => {
      const seat = seatOf(name, focus);
      const account = state.accounts.get(seat);
      return account ? [{ name, step, seat, account }] : [];
    }),
  );
}

export const standingTests = ({ addedTests }: State): AddedTest[] =>
  addedTests.filter(({ reworked }) => !reworked?.withdrawn);
