import { spawn } from "node:child_process";
import type { Env } from "../../system/env.ts";

export function browse(platform: string, env: Env, url: string): void {
  const program = env.BROWSER || (platform === "darwin" ? "open" : env.WSL_DISTRO_NAME ? "wslview" : "xdg-open");
  // A machine with no browser is no error: the address has been printed.
  spawn(program, [url], { env, detached: true, stdio: "ignore" })
    .on("error", () => undefined)
    .unref();
}
