import type { Command } from "commander";
import type { World } from "../world.ts";

export type Handler = (world: World, ...args: never[]) => Promise<number>;

type Define = (usage: string, description: string, load: () => Promise<Handler>, hidden?: boolean) => Command;

/** How one group of commands adds itself to the command line. A command loads its code only when it is called. */
export interface Usage {
  group: (heading: string) => void;
  command: Define;
  /** A command that has commands of its own. */
  family: (name: string, description: string, hidden?: boolean) => Define;
}

export const JSON_HELP = "print one JSON value on standard output";
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
export const TEAM = ["--team", "with the runs whose records other clones have pushed"] as const;
export const YES = ["--yes", "run the commands of a record from the remote without asking"] as const;
