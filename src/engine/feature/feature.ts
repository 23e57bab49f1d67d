// A feature: three documents, each behind a person's gate, and then a ticket run for each increment.
import type { Decision } from "../decision.ts";
import { type Directive, type DocumentKind, DOCUMENTS, type Pipeline, type Step } from "../pipeline.ts";
import type { Ticket } from "../ticket.ts";
import type { Concern, ProofVerdict, Verdict } from "../verdict.ts";

export { DOCUMENTS, type DocumentKind };
export type Digests = Partial<Record<DocumentKind, string>>;

export interface FeatureRequest {
  paths: Record<DocumentKind, string>;
  /** In place of the plan's. */
  delivery?: Delivery;
  /** Each increment gets an issue on the tracker. */
  mirror?: boolean;
  /** The digest of a plan that a person has told gantry to execute. */
  go?: string;
  /** Its branch had more than documents when this run began. */
  holdsCode?: boolean;
}

export type Delivery = "stack" | "branch";

export interface Child {
  id: string;
  title: string;
  /** Null for an increment that was done before this run. */
  run: string | null;
  /**
   * `placed`: it stands in the stack, or on the feature's branch. `merged`: what it stood on has it now.
   * `cancelled` is only in a status, which takes it from the increment's own record.
   */
  outcome: "started" | "restacking" | "placed" | "merged" | "cancelled";
  pr?: string;
  /** What closes its issue, if it is mirrored. */
  mention?: string;
}

/** What was decided in the increments' runs, and has to be said again in a PR that has them all. */
export interface Decided {
  profile?: string;
  allowedPaths: string[];
  concerns: Concern[];
  decisions?: { increment: string; decision: Decision }[];
  /** Those that have approved every increment which they match. */
  specialists: { name: string; increments: string[] }[];
}

/** What ran on the commit that has every increment. */
export interface Top extends Partial<Pick<Verdict, "checks" | "rules" | "resolutions">> {
  head: string;
  proofs: (ProofVerdict & { increment: string; text: string })[];
  /** Only for a feature that is delivered as one branch. */
  decided?: Decided;
}

export interface FeatureState extends FeatureRequest {
  /** What a person chose, where `delivery` may have come from the plan. */
  chosenDelivery?: Delivery;
  documents: Digests;
  /** Those whose newest text is a person's. */
  byPerson: Set<DocumentKind>;
  /** Whether the head is a person's work, and not a turn's. */
  headByPerson: boolean;
  checked: Digests;
  approved: Partial<Record<DocumentKind, { digest: string; choice: string }>>;
  /** Those that are placed come first, from the bottom up. */
  children: Child[];
  top: Top | null;
}

/** What ties an increment's run to its feature. */
export interface Parent {
  run: string;
  id: string;
  increment: string;
  /** False where it is merged into the feature's branch, and so has no PR. */
  pull: boolean;
  /** The commit that it is to stand on. Null where that is the base branch's newest. */
  onto: string | null;
  /** Where the plan expects it to work. */
  paths: string[];
  /** The plan and its spec. An agent that ticked a box there would make other work look done. */
  documents?: string[];
  /** By seat: other increments, for which this run has criteria proposed along with its own. */
  siblings?: Record<string, Ticket>;
  /** Its criteria were proposed and agreed in an earlier increment's run. */
  isShaped?: boolean;
  /** What a person had told the roles of the feature when this increment began. */
  directives?: Directive[];
}

const GO = "go";

export function startFeature(order: FeatureRequest): FeatureState {
  const approved = order.go === undefined ? {} : { plan: { digest: order.go, choice: GO } };
  return {
    ...order,
    chosenDelivery: order.delivery,
    documents: {},
    byPerson: new Set(),
    headByPerson: true,
    checked: {},
    approved,
    children: [],
    top: null,
  };
}

const isProgram = (step: Step, program: string): boolean => step.kind === "program" && step.program === program;
export const isExecution = (step: Step): boolean => isProgram(step, "execute");

/** The documents whose approval a step rests on. */
export function restsOn(step: Step): DocumentKind[] {
  if (isExecution(step)) return [...DOCUMENTS];
  const own = DOCUMENTS.indexOf(step.document ?? "design");
  return DOCUMENTS.slice(0, step.kind === "program" && step.marks === "approved" ? own + 1 : own);
}

export function gateOf({ steps }: Pipeline, kind: DocumentKind): [string, Extract<Step, { kind: "gate" }>] | undefined {
  for (const [name, step] of Object.entries(steps))
    if (step.kind === "gate" && step.document === kind) return [name, step];
  return undefined;
}

export function approvalOf({ approved, documents }: FeatureState, kind: DocumentKind): string | undefined {
  const approval = approved[kind];
  return approval && approval.digest === documents[kind] ? approval.choice : undefined;
}

export const isHandedOff = (pipeline: Pipeline, feature: FeatureState): boolean =>
  gateOf(pipeline, "plan")?.[1].next[approvalOf(feature, "plan") ?? ""] === "ready";

/** Where the run has to go back to, because this step would rest on a text that was not checked or not approved. */
export function wayBack(pipeline: Pipeline, feature: FeatureState, step: Step): string | undefined {
  const isChecked = (kind: DocumentKind): boolean =>
    feature.checked[kind] !== undefined && feature.checked[kind] === feature.documents[kind];
  const unapproved = restsOn(step).find(
    (kind) => gateOf(pipeline, kind) && !(isChecked(kind) && approvalOf(feature, kind) !== undefined),
  );
  const shown = step.kind === "gate" || isProgram(step, "propose") ? step.document : undefined;
  const kind = unapproved ?? (shown && !isChecked(shown) ? shown : undefined);
  return kind && gateOf(pipeline, kind)?.[1].recheck;
}

export function featureGaps(pipeline: Pipeline, feature: FeatureState): string[] {
  const { children, top } = feature;
  const unapproved = DOCUMENTS.filter((kind) => gateOf(pipeline, kind) && approvalOf(feature, kind) === undefined);
  if (unapproved.length > 0) return unapproved.map((kind) => `nobody has approved the ${kind} as it is`);
  if (isHandedOff(pipeline, feature)) return [];
  if (!top) return ["the increments' proofs have not run together"];
  return [
    ...children
      .filter(({ outcome }) => outcome !== "placed" && outcome !== "merged")
      .map(({ id }) => `increment ${id} is not ready`),
    ...top.proofs
      .filter(({ result }) => result === "failed")
      .map(({ increment, ac }) => `${ac} of increment ${increment} fails at the top`),
  ];
}
