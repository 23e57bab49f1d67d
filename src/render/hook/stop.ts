// The hook that has gantry prove a chat's work when the agent wants to stop. The user's and the team's are alike.
import type { Sources } from "../../config/prompts.ts";
import { shellWord } from "../../system/text.ts";
import { fill } from "../template.ts";

export const STOP_HOOK = "hook.prove";
export const STOP_SCRIPT = "gantry/hooks/stop.sh";

const SECONDS = 600;

/** How one agent program is told of the hook. */
export interface StopFormat {
  /** In a repository. */
  path: string;
  /** In the folder of the user's own settings. */
  userPath: string;
  /** Its events for a prompt, and for the end of the agent's answer. */
  events: { start: string; stop: string };
  /** One item of an event's list. */
  item: (command: string) => object;
  /** The file is gantry's alone, and has these keys too. */
  ownFile?: object;
}

/** For a program that follows Claude Code's format. `perSecond` is its unit of time. */
export const stopEntries = (path: string, start: string, stop: string, perSecond = 1): StopFormat => ({
  path,
  userPath: path.slice(path.indexOf("/") + 1),
  events: { start, stop },
  item: (command) => ({ hooks: [{ type: "command", command, timeout: SECONDS * perSecond }] }),
});

export const COPILOT_STOP: StopFormat = {
  path: ".github/hooks/gantry-stop.json",
  userPath: "hooks/gantry-stop.json",
  events: { start: "userPromptSubmitted", stop: "agentStop" },
  item: (bash) => ({ type: "command", bash, timeoutSec: SECONDS }),
  ownFile: { version: 1 },
};

/** By event: gantry's item. `command` gives the command line for the script's last argument. */
export const stopItems = ({ events, item }: StopFormat, command: (moment: string) => string): [string, object][] =>
  Object.entries(events).map(([moment, event]) => [event, item(command(moment))]);

export function ownFileText({ ownFile }: StopFormat, items: [string, object][]): string {
  const hooks = Object.fromEntries(items.map(([event, item]) => [event, [item]]));
  return `${JSON.stringify({ ...ownFile, hooks }, null, 2)}\n`;
}

/** With `self`, the user's: it starts this very gantry, and acts only where it was turned on. */
export const stopScript = (sources: Pick<Sources, "assets">, self?: readonly string[]): string =>
  fill(sources, "stop.sh.txt", {
    writer: self ? "install-skill" : "render",
    isOn: !self,
    self: self?.map(shellWord).join(" "),
  });
