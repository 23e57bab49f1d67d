import type { Parent } from "../../engine/feature/feature.ts";
import { isWriter, type Pipeline, stepOf } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import type { Criterion } from "../../engine/ticket.ts";
import type { Increment } from "../../planning/plan.ts";
import type { Run } from "../../run/context.ts";
import { isTextOf, pinTicket } from "../../run/pinned-ticket.ts";
import { readIfThere } from "../../system/files.ts";
import { featureOf } from "./documents.ts";
import { builtIncrements } from "./increments.ts";
import { incrementTicket, ticketFile } from "./tickets.ts";

// A plan whose increments have no criteria costs one approval. The first of them to start has criteria proposed for
// all, and its gate shows them all. The others start with what was agreed there.

/** The seat of the shaper that proposes an increment's criteria. */
const seatFor = (id: string): string => `increment-${id}`;

export const lacksCriteria = ({ criteria, ticket = "new", done }: Increment): boolean =>
  criteria.length === 0 && ticket.toLowerCase() === "new" && !done;

/** The increments whose criteria a run is still waiting to have agreed. They do not start before that. */
export function awaitingCriteria(increments: readonly Increment[], states: readonly State[]): Increment[] {
  const shaping = states.filter(({ cancelled, ticket }) => !cancelled && ticket.criteria.length === 0);
  return increments.filter(({ id }) => shaping.some(({ parent }) => parent?.siblings?.[seatFor(id)]));
}

/** What a person has agreed to for this increment, if its text is still the one that they were proposed for. */
export async function agreedCriteria(run: Run, { id }: Increment): Promise<Criterion[] | undefined> {
  const text = readIfThere(ticketFile(run, id)) ?? "";
  for (const { state } of builtIncrements(run)) {
    const ticket = state.parent?.siblings?.[seatFor(id)];
    const agreed = state.siblingCriteria.agreed[seatFor(id)];
    if (ticket && agreed && (await isTextOf(ticket, text))) return agreed;
  }
  return undefined;
}

/** The pipeline with a further shaper's seat for each other increment that still needs criteria. */
export async function shapingForAll(
  run: Run,
  pipeline: Pipeline,
  own: Increment,
  all: readonly Increment[],
): Promise<{ pipeline: Pipeline; siblings?: Parent["siblings"] }> {
  const step = pipeline.shape === null ? undefined : stepOf(pipeline, pipeline.shape);
  const siblings: NonNullable<Parent["siblings"]> = {};
  for (const each of all.filter(lacksCriteria)) {
    const hasBegun = each.id === own.id || featureOf(run.state).children.some(({ id }) => id === each.id);
    if (!hasBegun && !(await agreedCriteria(run, each)))
      siblings[seatFor(each.id)] = await pinTicket(await incrementTicket(run, each), run.secrets);
  }
  const seats = Object.keys(siblings);
  if (pipeline.shape === null || step?.kind !== "turn" || isWriter(step) || seats.length === 0) return { pipeline };
  const focuses = Object.fromEntries([seatFor(own.id), ...seats].map((seat) => [seat, ""]));
  const steps = { ...pipeline.steps, [pipeline.shape]: { ...step, kind: "parallel" as const, focuses } };
  return { pipeline: { ...pipeline, steps }, siblings };
}
