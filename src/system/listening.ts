import { spawnSync } from "node:child_process";
import net from "node:net";
import os from "node:os";
import { readIfThere } from "./files.ts";

/** The TCP ports on which something listens on this machine. The system is asked, so no service sees a connection. */
export function listeningPorts(): number[] {
  if (os.platform() === "linux") {
    const table = ["tcp", "tcp6"].map((name) => readIfThere(`/proc/net/${name}`) ?? "").join("");
    return [...new Set(table.match(/(?<=:)[\dA-F]{4}(?= 0+:0000 0A )/g))].map((port) => Number.parseInt(port, 16));
  }
  const { stdout, error } = spawnSync("/usr/sbin/netstat", ["-an", "-p", "tcp"], { encoding: "utf8" });
  if (error) throw error;
  return [...new Set(stdout.match(/(?<=\.)\d+(?= +\*\.\* +LISTEN)/g))].map(Number);
}

/** The Unix sockets of this machine that have a path. */
export function listeningSockets(): string[] {
  const table =
    os.platform() === "linux"
      ? readIfThere("/proc/net/unix")
      : spawnSync("/usr/sbin/netstat", ["-an", "-f", "unix"], { encoding: "utf8" }).stdout;
  return [...new Set(table?.match(/(?<= )\/.*/g))];
}

export function freePort(): Promise<number> {
  return new Promise((resolve, reject) => {
    const server = net.createServer().on("error", reject);
    server.listen(0, "127.0.0.1", () => {
      const { port } = server.address() as net.AddressInfo;
      server.close(() => resolve(port));
    });
  });
}
