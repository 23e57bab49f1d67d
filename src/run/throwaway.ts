import type { State } from "../engine/state.ts";
import { inTemporaryWorkspace } from "../workspace/temporary.ts";
import { type Run, settingsOf, type Workshop } from "./context.ts";
import { runFiles } from "./layout.ts";

export function inThrowawayCopies<T>(workshop: Workshop, state: State, work: (run: Run) => Promise<T>): Promise<T> {
  const notice = (text: string): void => workshop.observer.notice(state.run, text);
  return inTemporaryWorkspace({ ...workshop, name: state.run, notice }, settingsOf(state), (workspace) =>
    work({ ...workshop, state, files: runFiles(workshop.repo, state.run), workspace }),
  );
}
