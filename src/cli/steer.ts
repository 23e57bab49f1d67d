// The commands that hand a run one message.
import type { Role } from "../engine/pipeline.ts";
import type { ResumeOptions } from "../operations/resume.ts";
import * as steering from "../operations/steer.ts";
import { EXIT, type World } from "./world.ts";

export function showSent({ terminal }: World, { isApplied, text }: steering.Sent): number {
  if (isApplied) terminal.out(text);
  else terminal.note(text);
  return EXIT.done;
}

const printing =
  <Args extends unknown[]>(operation: (world: World, ...args: Args) => Promise<steering.Sent>) =>
  async (world: World, ...args: Args): Promise<number> =>
    showSent(world, await operation(world, ...args));

export const answer = printing((world, name: string, question: string, words: string[]) =>
  steering.answer(world, name, question, words.join(" ")),
);
export const approve = printing((world, name: string, choice: string | undefined, { seen }: { seen?: string }) =>
  steering.approve(world, name, choice, seen),
);
export const reject = printing((world, name: string, words: string[]) => steering.reject(world, name, words.join(" ")));
export const steer = printing((world, name: string, words: string[], { role }: { role: Role }) =>
  steering.steer(world, name, words.join(" "), role),
);
export const revise = printing((world, name: string, words: string[]) => steering.revise(world, name, words.join(" ")));
export const allowRound = printing(steering.allowRound);
export const allowPath = printing(steering.allowPath);
export const allowHost = printing(steering.allowHost);
export const skipCheck = printing(steering.skipCheck);
export const setAgent = printing(steering.setAgent);
export const retry = printing(steering.retry);
export const pause = printing(steering.pause);
export const cancel = printing(steering.cancel);

export async function resume(world: World, name: string, options: ResumeOptions & { json?: boolean }): Promise<number> {
  const { status, lines } = await (await import("../operations/resume.ts")).resume(world, name, options);
  if (options.json) world.terminal.json(status);
  else for (const line of lines) world.terminal.out(line);
  return EXIT.done;
}
