import { setTimeout as sleep } from "node:timers/promises";
import type { Recorded, TurnStarted } from "../engine/events.ts";
import { seatOf } from "../engine/pipeline.ts";
import { openRepo } from "../git/repo.ts";
import type { Activity } from "../ports/harness.ts";
import { reconnect } from "../run/away.ts";
import { findRun, repoOfRun, type RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { Secrets } from "../secrets/secrets.ts";
import { jobFolders, turnFiles } from "../steps/turn/files.ts";
import { sizeOf } from "../system/files.ts";
import { LineReader } from "../system/lines.ts";
import { holderOf } from "../system/lock.ts";
import { learnCopiedSecrets } from "../workspace/copies/copied-secrets.ts";
import { Narrator } from "./narrate.ts";
import { EXIT, type World } from "./world.ts";

const MARKS: Record<Activity["kind"], string> = { text: "", tool: "> ", result: "< ", notice: "! " };

/** Prints turns as their output arrives, with a heading wherever the speaker changes. */
class Transcript {
  readonly #open = new Map<number, { turn: TurnStarted; jobs: { stdout: LineReader; stderr: LineReader }[] }>();
  readonly #narrator = new Narrator();
  #speaker = 0;

  constructor(
    private readonly world: World,
    private readonly files: RunFiles,
    private readonly secrets: Secrets,
  ) {}

  async take(event: Recorded): Promise<void> {
    const told = this.#narrator.tell(event);
    if (event.type === "turn-started" && !event.takes) {
      const jobs = jobFolders(this.files, event.turn)
        .map(turnFiles)
        .map(({ stdout, stderr }) => ({ stdout: new LineReader(stdout), stderr: new LineReader(stderr) }));
      this.#open.set(event.turn, { turn: event, jobs });
    } else if (event.type === "turn-ended") {
      await this.#print(event.turn, true, told);
      this.#open.delete(event.turn);
    }
  }

  async printOpen(final: boolean): Promise<void> {
    for (const number of this.#open.keys()) await this.#print(number, final);
  }

  async #print(number: number, final: boolean, closing: string[] = []): Promise<void> {
    const open = this.#open.get(number);
    if (!open) return;
    const { terminal, ports } = this.world;
    const { step, focus, role, attempt, agent } = open.turn;
    const harness = await ports.harness(agent.harness);
    const say = async ({ kind, text }: Activity): Promise<void> => {
      if (this.#speaker !== number)
        terminal.out([
          "bold",
          `${this.#speaker ? "\n" : ""}── turn ${number}: ${seatOf(step, focus)} (${role}, attempt ${attempt})`,
        ]);
      this.#speaker = number;
      const line = MARKS[kind] + this.secrets.mask(text);
      terminal.out(kind === "text" ? line : ["dim", line]);
      await terminal.drained();
    };
    for (const { stdout, stderr } of open.jobs) {
      for (const line of stdout.read(final)) for (const activity of harness.describe(line)) await say(activity);
      for (const line of stderr.read(final)) await say({ kind: "notice", text: line });
    }
    for (const text of closing) await say({ kind: "text", text });
  }
}

export async function logs(world: World, name: string, { follow }: { follow?: boolean }): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const files = findRun(repo, name);
  await reconnect(world, repo, [files]);
  // A turn's log is masked on disk only when the turn has ended.
  const secrets = new Secrets(world.env);
  await learnCopiedSecrets(secrets, repoOfRun(repo, files), readRecord(files.record).state);
  const transcript = new Transcript(world, files, secrets);

  for (let seen = 0, size = 0; ;) {
    const goesOn = follow === true && holderOf(files.owner) !== undefined;
    const fresh: Recorded[] = [];
    if (size !== (size = sizeOf(files.record)))
      readRecord(files.record, (event) => event.seq > seen && fresh.push(event));
    seen += fresh.length;
    for (const event of fresh) await transcript.take(event);
    await transcript.printOpen(!goesOn);
    if (!goesOn) return EXIT.done;
    await sleep(200);
  }
}
