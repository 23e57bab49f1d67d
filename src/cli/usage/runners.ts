import { InvalidArgumentError } from "commander";
import type { Usage } from "./define.ts";

function count(text: string): number {
  if (!/^\d{1,4}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const jobs = (): Promise<typeof import("../remote/job.ts")> => import("../remote/job.ts");

export function runnerCommands({ group, command, family }: Usage): void {
  group("Run a fleet:");
  command(
    "worker",
    "do turns, checks and proofs for the runs that use Temporal",
    async () => (await import("../remote/worker.ts")).worker,
  )
    .option("--queue <name>", "the task queue to serve", "gantry")
    .option("--slots <count>", "turns and checks at once", count, 4)
    .option("--supervisors <count>", "runs to supervise at once; this needs the forge's token", count, 0)
    .option("--folder <path>", "where its repositories and work trees go (default: GANTRY_HOME)");

  const job = family("job", "", true);
  job("prepare <project>", "", async () => (await jobs()).prepare, true);
  job("attend <project> <id>", "", async () => (await jobs()).attend, true).option("--cancel");
  job("perform <id>", "", async () => (await jobs()).perform, true);
  job("release <project> <key>", "", async () => (await jobs()).release, true);
}
