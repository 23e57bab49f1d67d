import type { Question, State } from "./state.ts";

/** Opens a question for each that the ticket leaves open. One that has been answered is not asked again. */
export function askTicketQuestions(state: State): void {
  // A report is often written to answer them, and work that exists is judged as it is.
  const asks = state.pipeline.delivers !== "report" && state.follows === null;
  state.ticketQuestions = (asks ? (state.ticket.questions ?? []) : []).map((text) => {
    const question = `The ticket leaves this open: ${text}`;
    const known = state.questions.find((each) => each.question === question);
    if (known) return known;
    const asked: Question = { id: `Q${state.questions.length + 1}`, role: "shaper", question };
    state.questions.push(asked);
    return asked;
  });
}
