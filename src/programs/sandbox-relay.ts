// Runs inside a sandbox that has a loopback of its own, and carries connections from there to the proxy's socket.
// It decides nothing, since whatever runs beside it could do the same.
import fs from "node:fs";
import net from "node:net";
import type { RelayPlan } from "../workspace/network/close.ts";
import { splice } from "../workspace/network/splice.ts";

const { socket, listeners } = JSON.parse(process.argv[2] ?? "") as RelayPlan;
// So that a test's `pkill node` spares it.
process.title = "gantry-relay";

function carry(client: net.Socket, target: string | undefined): void {
  const proxy = net.connect({ path: socket, allowHalfOpen: true });
  if (target === undefined) {
    splice(client, proxy);
    return;
  }
  const drop = (): void => {
    for (const each of [client, proxy]) each.destroy();
  };
  client.on("error", drop);
  proxy.on("error", drop).write(`CONNECT ${target} HTTP/1.1\r\nhost: ${target}\r\n\r\n`);
  proxy.once("data", (reply) => {
    if (!reply.toString("latin1").startsWith("HTTP/1.1 200")) {
      drop();
      return;
    }
    // A database may greet first.
    client.write(reply.subarray(reply.indexOf("\r\n\r\n") + 4));
    splice(client, proxy);
  });
}

const listening = listeners.map(
  ({ host, port, target }) =>
    new Promise<void>((resolve, reject) => {
      net
        .createServer({ allowHalfOpen: true, noDelay: true }, (client) => carry(client, target))
        // Only the proxy's own port is vital. Another may be privileged, or of a system with no IPv6.
        .on("error", (error) => (target === undefined ? reject(error) : resolve()))
        .listen(port, host, resolve);
    }),
);
void Promise.all(listening).then(() => fs.writeSync(1, "ready\n"));
