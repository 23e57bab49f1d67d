import fs from "node:fs";
import path from "node:path";
import type { State } from "../engine/state.ts";
import { repoHome, type Run, type Workshop } from "./context.ts";
import { learnCopiedSecrets } from "./copies/copied.ts";
import { removeCopies } from "./fresh.ts";
import { runFiles } from "./layout.ts";

/** Does `work` in copies of its own, so that it neither disturbs a run at work nor trusts what one left behind. */
export async function inThrowawayCopies<T>(
  workshop: Workshop,
  state: State,
  work: (run: Run) => Promise<T>,
): Promise<T> {
  fs.mkdirSync(repoHome(workshop), { recursive: true });
  const home = fs.realpathSync(fs.mkdtempSync(path.join(repoHome(workshop), ".prove-")));
  const files = { ...runFiles(workshop.repo, state.run), commands: path.join(home, ".commands") };
  const run: Run = { ...workshop, state, files, home };
  try {
    await learnCopiedSecrets(run);
    return await work(run);
  } finally {
    await removeCopies(run);
  }
}
