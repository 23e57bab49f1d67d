// What an agent is told, as data.
import type { TurnStarted } from "../../engine/events.ts";
import { hasHandoff, type JsonSchema, stepOf } from "../../engine/pipeline.ts";
import { type Finding, type State, ticketAt } from "../../engine/state.ts";
import type { Run } from "../../run/context.ts";

export function givenFindings(state: State, turn: TurnStarted): Finding[] {
  return state.unsettled.filter(({ id }) => turn.findings.includes(id));
}

export const directivesFor = (state: State, turn: TurnStarted): string[] =>
  state.directives.flatMap(({ role, text }) => (role === turn.role ? [text] : []));

export const answersSoFar = (state: State): { id: string; question: string; answer: string }[] =>
  state.questions.flatMap(({ id, question, answer }) => (answer === undefined ? [] : [{ id, question, answer }]));

export function requestFor({ state }: Run, turn: TurnStarted, answerSchema: JsonSchema): object {
  const { id, title, body, criteria } = ticketAt(state, turn.focus).ticket;
  const { step, role, focus, attempt, head } = turn;
  return {
    run: state.run,
    step,
    role,
    focus,
    round: state.round,
    attempt,
    ticket: { id, title, body, criteria },
    branch: state.branch,
    baseBranch: state.baseBranch,
    base: state.base,
    head,
    model: turn.agent.model ?? null,
    covers: turn.covers,
    effort: turn.agent.effort ?? null,
    proofs: state.proofs,
    survivors: hasHandoff(stepOf(state.pipeline, step), "validation")
      ? (state.verdict?.strength?.survivors ?? [])
      : undefined,
    documents: state.feature?.paths,
    findings: givenFindings(state, turn).map(({ id, severity, summary, file, line, detail, by, response }) => ({
      id,
      severity,
      summary,
      file,
      line,
      detail,
      by,
      ...(response && {
        response: response.response,
        contested: response.contested ?? false,
        evidence: response.evidence,
      }),
    })),
    directives: directivesFor(state, turn),
    answers: answersSoFar(state),
    comments: state.comments,
    answerSchema,
  };
}
