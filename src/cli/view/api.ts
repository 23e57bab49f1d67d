// What the server and the page say to each other.
import type { Root } from "mdast";
import type { DocumentKind, Role } from "../../engine/pipeline.ts";
import type { Finding, State } from "../../engine/state.ts";
import type { Verdict } from "../../engine/verdict.ts";
import type { Card } from "../../features/board.ts";
import type { Layout } from "../../planning/layout.ts";
import type { Activity } from "../../ports/harness.ts";
import type { StepSpan } from "../../run/history.ts";
import type { StatusName } from "../../run/standing.ts";
import type { Status } from "../../run/status.ts";
import type { evidenceOf } from "../../steps/pr/pictures.ts";

export type { Card };

/** `checking`: its record ends ready, and its branch and ticket have yet to be looked at. */
export type Standing = StatusName | "checking" | "damaged";

export interface Row {
  run: string;
  title: string;
  status: Standing;
  reason: string | null;
  /** Of a ready run: what a reviewer should look at. */
  warnings: string[];
  /** Its branch and its ticket, for the search. */
  names: string;
  profile: string;
  step: string | null;
  round: number;
  /** Criteria that are proven, and all of them. */
  proven: [number, number];
  usd: number | null;
  updated: string;
  /** It is another clone's, so nothing can be done about it here. */
  isTeams: boolean;
}

export interface RunList {
  repository: string;
  rows: Row[];
  /** Older runs whose records are still being read. */
  unread: number;
}

export interface Graph {
  /** In the order in which work passes them. */
  steps: { name: string; who: string; visits: number }[];
  edges: { from: string; to: string; outcomes: string[]; back: boolean; taken: number }[];
}

/** A row of the PR's table of proofs. */
export interface ProofRow {
  id: string;
  text: Root;
  result: string;
  command: Root;
  base: Root;
}

export interface ReportPart {
  title: string | null;
  tree: Root;
  proofs?: ProofRow[];
}

/** The PR's text. */
export interface Report {
  title: string;
  parts: ReportPart[];
}

/** A person has revised the run or rejected a document, when the branch stood at `head`. */
export interface SentBack {
  seq: number;
  head: string;
  base: string;
  document: DocumentKind | null;
  asked: string[];
}

export interface RunDetail {
  id: string;
  status: Status;
  /** Why it has stopped. */
  cause: string | null;
  /** Counts stops at a gate. A decision names it, and so cannot land on a later one. */
  gates: number;
  baseBranch: string;
  base: string;
  roles: Role[];
  graph: Graph;
  stays: StepSpan[];
  /** Stays too old to be listed. */
  earlier: number;
  notes: { seq: number; at: string; text: string }[];
  verdict: Verdict | null;
  /** The head of that verdict, if it no longer holds or the branch has gone on since. */
  olderHead: string | null;
  report: Report;
  evidence: ReturnType<typeof evidenceOf>;
  /** What has changed outside since the run last looked. */
  stale: { branch: boolean; ticket: boolean };
  /** The role that works next, and so would hear a directive. */
  nextRole: Role | null;
  /** For each choice at a gate: the role that would get a note, if any would. */
  listeners: Record<string, Role | null>;
  helps: Help[];
  /** The action to highlight. */
  best: Action["type"] | null;
  /** Counts all stops, so that the page can tell when an action has led to another. */
  stops: number;
  /** The turn whose work waits for its protected paths to be allowed. */
  held: { turn: number; paths: string[] } | null;
  /** The last time, and at a document's gate the last time for that document. */
  sentBack: SentBack | null;
  canRevise: boolean;
  canCancel: boolean;
  /** What each of a feature's increments has cost. */
  increments: { run: string; title: string; cost: State["cost"] }[];
  findings: Finding[];
  feature: boolean;
  parent: string | null;
}

export interface Part {
  job: number;
  stream: "stdout" | "stderr";
  bytes: number;
}

/** The whole lines between two byte offsets of a turn's output. */
export interface Excerpt {
  parts: Part[];
  from: number;
  to: number;
  size: number;
  activities: Activity[];
}

export interface Mark {
  file: string;
  line?: number;
  /** Its line has changed since this head, on which it was found. */
  olderHead?: string;
  /** For its badges. */
  words: string[];
  text: string;
}

export interface Changes {
  /** The counts are null for a file that is binary or very large. */
  files: { path: string; added: number | null; removed: number | null }[];
  more: number;
  marks: Mark[];
}

export interface Patch {
  text: string;
  cut: boolean;
}

/** Markdown as a tree, so that the page never has to take a string for markup. */
export interface Document {
  path: string | null;
  tree: Root;
  /** What an approval of this very text must name. */
  digest?: string;
}

export interface FeatureDetail {
  card: Card;
  documents: Partial<Record<DocumentKind, Document>>;
  /** The one that waits at a gate. */
  atGate: DocumentKind | null;
  /** Its plan waits to be executed: for the first time, or again since an increment was cancelled. */
  execution: "first" | "again" | null;
  graph: Layout;
  delivery: string | null;
  /** The ids of the increments that have their place, from the bottom up. */
  stack: string[];
}

/** What gets a run going again. */
export type Help =
  | { type: "paths-allowed"; paths: string[] }
  | { type: "hosts-allowed"; hosts: string[] }
  | { type: "check-skipped"; name: string }
  | { type: "resumed" | "reloaded" | "round-allowed" | "retried" };

/** What became of an action, with any advice that its command would have printed. */
export interface Acted {
  applied: boolean;
  notes: string[];
}

export type Action =
  | Help
  | { type: "answered"; question: string; answer: string }
  | { type: "approved"; choice: string; gate: number; seen?: string; note?: string }
  | { type: "rejected"; text: string; gate: number }
  | { type: "steered"; role: Role; text: string }
  | { type: "revised"; requests: string[] }
  | { type: "paused" | "cancelled" };

export interface Problem {
  what: string;
  why?: string;
  fix: string;
}
