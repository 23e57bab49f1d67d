// What a person can do about a run that has stopped. The next step's text and the viewer's buttons are made from these.
import { shellWord } from "./text.ts";

/** `type` is the command's name, and with `_` for `-` the MCP tool's. `reload` is `resume --reload-config`. */
export type Remedy =
  | { type: "resume" | "reload" | "retry" | "allow-round" | "reject" }
  | { type: "allow-path"; path: string }
  | { type: "allow-host"; host: string }
  | { type: "skip-check"; name: string }
  | { type: "answer"; question: string }
  | { type: "approve"; choices: string[]; seen?: string }
  | { type: "steer"; role: string; hint: string };

/** `run` is a word of the shell already. */
export function commandFor(run: string, remedy: Remedy): string {
  const command = `gantry ${remedy.type} ${run}`;
  switch (remedy.type) {
    case "reload":
      return `gantry resume ${run} --reload-config`;
    case "allow-path":
      return `${command} ${shellWord(remedy.path)}`;
    case "allow-host":
      return `${command} ${remedy.host}`;
    case "skip-check":
      return `${command} ${remedy.name}`;
    case "answer":
      return `${command} ${remedy.question} "<your answer>"`;
    case "approve": {
      const choice = remedy.choices.length > 1 ? ` <${remedy.choices.join("|")}>` : "";
      return command + choice + (remedy.seen === undefined ? "" : ` --seen ${remedy.seen}`);
    }
    case "reject":
      return `${command} "<what to change>"`;
    case "steer":
      return `${command} ${remedy.role} "${remedy.hint}"`;
    case "resume":
    case "retry":
    case "allow-round":
      return command;
  }
}
