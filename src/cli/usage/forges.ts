import type { Usage } from "./define.ts";

export function forgeCommands({ group, command }: Usage): void {
  group("Start:");
  command(
    "watch",
    "start labelled issues, and follow their pull requests",
    async () => (await import("../watch/watch.ts")).watch,
  )
    .option("--label <name>", "the label that asks for a run (default: gantry)")
    .option("--interval <time>", "the time between two looks (default: 60s)")
    .option("--once", "look once and exit, as from cron");
  command("listen <run>", "", async () => (await import("../listen.ts")).listen, true);
}
