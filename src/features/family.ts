// What the end of one run means for its feature, or for its increments.
import type { Message } from "../engine/events.ts";
import { refusal } from "../engine/messages.ts";
import type { State } from "../engine/state.ts";
import type { Repo } from "../git/repo.ts";
import type { Launcher } from "../run/detach.ts";
import { hasRecord, runFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { send } from "../run/send.ts";
import { holderOf } from "../system/lock.ts";
import { safeName } from "../system/text.ts";

export async function tellFamily(launcher: Launcher, repo: Repo, { parent, feature, cancelled }: State): Promise<void> {
  const tell = async (name: string, message: Message, isWanted: (state: State) => boolean): Promise<void> => {
    const files = runFiles(repo, safeName(name));
    const state = hasRecord(files) ? readRecord(files.record).state : undefined;
    if (state && isWanted(state) && refusal(state, message) === undefined) await send(launcher, repo, files, message);
  };
  // A feature at work sees this by itself, unless it is just about to stop. One that was interrupted stays so.
  const isResting = ({ stop, visit, run }: State): boolean =>
    stop !== null || (Boolean(visit?.problem ?? visit?.outcome) && holderOf(runFiles(repo, run).owner) !== undefined);
  if (parent) await tell(parent.run, { type: "child-ended" }, (state) => state.feature !== null && isResting(state));
  for (const { run } of cancelled ? (feature?.children ?? []) : [])
    if (run !== null) await tell(run, { type: "cancelled", because: "its feature was cancelled" }, () => true);
}
