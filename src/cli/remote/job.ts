// The commands that gantry calls on a runner's machine. Each line that they print is one JSON value.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openRepo } from "../../git/repo.ts";
import { askToCancel, openProject, type Machine } from "../../remote/machine/job.ts";
import { EXIT, type World } from "../world.ts";

export const machineOf = (world: World): Machine => ({
  ...world,
  log: (text) => world.terminal.note(`${new Date().toISOString()} ${text}`),
});

// In ASCII, since the terminal drops characters that JSON may hold.
const say = ({ terminal }: World, value: object): void =>
  terminal.out(
    JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

export async function prepare(world: World, project: string): Promise<number> {
  say(world, { prepared: { gitDir: (await openProject(world.env, project)).gitDir, version: world.ports.version } });
  return EXIT.done;
}

export async function attend(
  world: World,
  project: string,
  id: string,
  { cancel }: { cancel?: boolean },
): Promise<number> {
  const [repo, { attendJob }, { tailOf }] = await Promise.all([
    openProject(world.env, project),
    import("../../remote/machine/attend.ts"),
    import("../../remote/machine/tail.ts"),
  ]);
  say(world, { progress: {} });
  if (cancel) askToCancel(repo, id);
  const attending = attendJob(
    machineOf(world),
    repo,
    id,
    { exchange: "." },
    { signal: new AbortController().signal, progress: (progress) => say(world, { progress }) },
  );
  const tail = tailOf(world.env, repo, id);
  for (;;) {
    const ending = await Promise.race([attending, sleep(250, undefined, { ref: false })]);
    const log = ending ? undefined : await tail();
    if (ending ?? log) say(world, ending ? { ending } : { progress: { log } });
    if (ending) return EXIT.done;
  }
}

export async function perform(world: World, id: string): Promise<number> {
  const { performJob } = await import("../../remote/machine/perform.ts");
  // Its launcher closes this input once it has passed the lock on.
  fs.readFileSync(0);
  await performJob(machineOf(world), await openRepo(world.cwd, world.env), id);
  return EXIT.done;
}

export async function release(world: World, project: string, key: string): Promise<number> {
  const { tidy } = await import("../../remote/machine/tidy.ts");
  await tidy(machineOf(world), await openProject(world.env, project), key);
  return EXIT.done;
}
