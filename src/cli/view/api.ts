// What the server and the page say to each other.
import type { Root } from "mdast";
import type { DocumentKind, Role } from "../../engine/pipeline.ts";
import type { Finding } from "../../engine/state.ts";
import type { Verdict } from "../../engine/verdict.ts";
import type { Card } from "../../features/board.ts";
import type { Layout } from "../../planning/layout.ts";
import type { Activity } from "../../ports/harness.ts";
import type { StepSpan } from "../../run/history.ts";
import type { StatusName } from "../../run/standing.ts";
import type { Status } from "../../run/status.ts";
import { evidenceOf } from "../../steps/pr/pictures.ts";

export type { Card };

/** `checking`: its record ends ready, and its branch and ticket have yet to be looked at. */
export type Standing = StatusName | "checking" | "damaged";

export interface Row {
  run: string;
  title: string;
  status: Standing;
  reason: string | null;
  /** Its branch and its ticket, for the search. */
  names: string;
  profile: string;
  step: string | null;
  round: number;
  /** Criteria that are proven, and all of them. */
  proven: [number, number];
  usd: number | null;
  updated: string;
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

export interface RunDetail {
  id: string;
  status: Status;
  /** Why it has stopped. */
  cause: string | null;
  /** Counts stops at a gate. A decision names it, and so cannot land on a later one. */
  gates: number;
  baseBranch: string;
  roles: Role[];
  graph: Graph;
  stays: StepSpan[];
  /** Stays too old to be listed. */
  earlier: number;
  notes: { seq: number; at: string; text: string }[];
  /** Null unless it is about the present head and ticket. */
  verdict: Verdict | null;
  /** The parts of the PR's text that describe the change, and that ask for a reviewer's eye. */
  report: { description: Root; attention: Root; strength: Root } | null;
  evidence: ReturnType<typeof evidenceOf>;
  /** What has changed outside since the run last looked. */
  stale: { branch: boolean; ticket: boolean };
  /** The role that works next, and so would hear a directive. */
  nextRole: Role | null;
  /** For each choice at a gate: the role that would get a note, if any would. */
  listeners: Record<string, Role | null>;
  /** What the next step allows, besides going on. */
  helps: Help[];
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

export interface Changes {
  /** The counts are null for a file that is binary or very large. */
  files: { path: string; added: number | null; removed: number | null }[];
  more: number;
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
  /** Where to draw the increments, if there are any. */
  graph: Layout | null;
  delivery: string | null;
  /** The ids of the increments that have their place, from the bottom up. */
  stack: string[];
}

export type Help =
  | { type: "path-allowed"; path: string }
  | { type: "host-allowed"; host: string }
  | { type: "check-skipped"; name: string };

/** What became of an action. `stop` is there if the run has stopped again at once. */
export interface Acted {
  applied: boolean;
  stop?: { status: StatusName; reason: string | null };
}

export type Action =
  | Help
  | { type: "answered"; question: string; answer: string }
  | { type: "approved"; choice: string; gate: number; seen?: string; note?: string }
  | { type: "rejected"; text: string; gate: number }
  | { type: "steered"; role: Role; text: string }
  | { type: "paused" | "resumed" | "reloaded" | "round-allowed" | "retried" };

export interface Problem {
  what: string;
  why?: string;
  fix: string;
}
