// A turn while its agent works.
import type { TurnStarted } from "../../engine/events.ts";
import type { AgentStep } from "../../engine/pipeline.ts";
import { compare } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import type { Copy } from "../../workspace/copies/copy.ts";
import { setAside } from "../../workspace/copies/provide.ts";
import { takeSnapshot } from "../../workspace/copies/snapshot.ts";

export interface TurnAtWork {
  run: Run;
  step: AgentStep;
  turn: TurnStarted;
  copy: Copy;
  /** What the project's checks write on the base, as far as it may bear on these files. */
  writtenOnBase: (files: readonly string[], areRefused: boolean) => Promise<string[]>;
}

/** Keeps under a ref what a writing turn did that will not reach the branch. */
export async function keepWork({ run, turn, copy }: TurnAtWork, label: string): Promise<string | undefined> {
  if (!copy.exists) return undefined;
  const { tree } = await takeSnapshot(copy);
  const changed = (await compare(run.repo.git, turn.head, tree)).length > 0;
  return changed ? setAside(run.workspace, run.state.head, `turn-${turn.turn}-${label}`, `${tree}^{tree}`) : undefined;
}
