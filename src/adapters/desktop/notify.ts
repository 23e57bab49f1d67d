import type { Env } from "../../system/env.ts";
import { runProgram } from "../../system/programs.ts";

// The texts are arguments of the script, never part of it.
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

// Notification daemons read the body as markup.
const escapeMarkup = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export async function notifyDesktop(platform: string, env: Env, title: string, text: string): Promise<void> {
  const argv =
    platform === "darwin"
      ? ["osascript", ...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, text]
      : ["notify-send", "--app-name=gantry", "--", title, escapeMarkup(text)];
  // A machine with no desktop is no error.
  await runProgram(argv, { env, timeout: 5000 });
}
