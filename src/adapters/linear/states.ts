// Each team names its states in its own way, but gives each a fixed type.
import * as z from "zod";
import type { Phase } from "../../ports/tracker.ts";
import { UserError } from "../../system/errors.ts";
import { sameWord } from "../../system/text.ts";
import type { Linear } from "./client.ts";

export const ENDED = ["completed", "canceled", "duplicate"];

const WORKFLOW = `query($id: String!) { issue(id: $id) {
  state { id name type position } team { states(first: 100) { nodes { id name type position } } }
} }`;
const state = z.object({ id: z.string(), name: z.string(), type: z.string(), position: z.number() });
type WorkflowState = z.output<typeof state>;
const workflow = z.object({
  issue: z.object({ state, team: z.object({ states: z.object({ nodes: z.array(state) }) }) }),
});

export const MOVE_ISSUE = `mutation($id: String!, $state: String) { issueUpdate(id: $id, input: { stateId: $state }) { success } }`;

/** Where the configuration names no state. */
const USUAL: Record<Phase, (to: WorkflowState, from: WorkflowState) => boolean> = {
  started: (to, from) => from.type !== "started" && to.type === "started" && !/review|block|hold|wait/i.test(to.name),
  ready: (to, from) => to.type === "started" && /review/i.test(to.name) && !/review/i.test(from.name),
  merged: (to) => to.type === "completed",
};

export async function moveIssue({ query, mutate }: Linear, id: string, phase: Phase, wanted?: string): Promise<void> {
  const { state: from, team } = (await query(WORKFLOW, { id }, workflow)).issue;
  const states = team.states.nodes.sort((one, other) => one.position - other.position);
  const found = states.find((to) =>
    wanted === undefined ? !ENDED.includes(from.type) && USUAL[phase](to, from) : sameWord(wanted, to.name),
  );
  if (!found && wanted !== undefined) {
    throw new UserError(`${id} cannot move from ${from.name} to ${wanted}`, {
      why: `its team has: ${states.map(({ name }) => name).join(", ")}`,
      fix: `correct tracker.states.${phase} in .gantry/config.yaml`,
    });
  }
  if (found && found.id !== from.id) await mutate(MOVE_ISSUE, { id, state: found.id });
}
