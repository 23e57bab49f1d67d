import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import which from "which";
import { BIN } from "./scratch.js";
import { quote } from "./script.js";

/** Runs gantry at a terminal. `script` makes that, and takes other options on macOS. */
export async function atTerminal({ root, env }, command, replies) {
  const line = `${quote(process.execPath)} ${quote(BIN)} ${command}`;
  const child = spawn(which.sync("script"), ["-qec", line, "/dev/null"], { cwd: root, env });
  onTestFinished(() => child.kill());
  let text = "";
  let asked = 0;
  // Each reply waits for its question, or an earlier question could swallow it.
  child.stdout.setEncoding("utf8").on("data", (more) => {
    text += more;
    for (; asked < text.split("[y/N]").length - 1; asked += 1) child.stdin.write(`${replies[asked] ?? "n"}\n`);
  });
  const [code] = await once(child, "close");
  return { code, text, asked };
}
