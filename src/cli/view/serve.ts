import type { Hono } from "hono";
import { EXIT, type World } from "../world.ts";
import { listen } from "./server.ts";

export interface ServeOptions {
  port?: number;
  open: boolean;
}

/** Prints the address, opens it for a person at a terminal, and serves until Ctrl-C. */
export async function serve(
  world: World,
  app: Hono,
  page: string,
  options: ServeOptions,
  usualPort: number,
): Promise<number> {
  const interrupted = new Promise((resolve) => world.onInterrupt(resolve));
  const server = await listen(app, options.port, usualPort);
  const url = server.origin + page;
  world.terminal.out(url);
  world.terminal.note(["dim", "Serving on this machine only. Ctrl-C ends it, and leaves every run as it is."]);
  if (options.open && world.terminal.canAsk) await world.ports.browse(url);
  await interrupted;
  server.close();
  return EXIT.done;
}
