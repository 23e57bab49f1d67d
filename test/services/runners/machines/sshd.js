// A real sshd on loopback, whose sessions have a home of their own and gantry on their PATH.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { BIN, processes, until } from "../../../kit/scratch.js";
import { quote } from "../../../kit/script.js";
import { freePort, isListening } from "../../port.js";
import { OPENSSH } from "../install.mjs";

/** Returns the command that starts its sshd, and the client's arguments to log in there. */
export function makeMachine(top) {
  const file = (name) => path.join(top, name);
  for (const folder of ["home", "bin"]) fs.mkdirSync(file(folder), { recursive: true });
  for (const key of ["host", "user"])
    execFileSync(path.join(OPENSSH, "ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  fs.writeFileSync(file("bin/gantry"), `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(BIN)} "$@"\n`, {
    mode: 0o755,
  });
  const settings = [
    ...[`HostKey ${file("host")}`, `AuthorizedKeysFile ${file("user.pub")}`, "ListenAddress 127.0.0.1"],
    ...["PidFile none", "StrictModes no", "PasswordAuthentication no", "PerSourcePenalties no"],
    // It would take a token if the client offered one.
    "AcceptEnv *_TOKEN",
    `SetEnv HOME=${file("home")} PATH=${file("bin")}:${process.env.PATH} MACHINE=far`,
  ];
  fs.writeFileSync(file("sshd_config"), `${settings.join("\n")}\n`);

  // As root, sshd wants a system account and a folder in /var. So it runs as an ordinary user of a namespace.
  const isRoot = process.getuid() === 0;
  fs.writeFileSync(file("passwd"), `far:x:4242:4242::${file("home")}:/bin/sh\n`);
  const asUser = 'mount --bind "$0" /etc/passwd && exec unshare --map-user=4242 --map-group=4242 "$@"';
  const sshd = [path.join(OPENSSH, "sshd"), "-f", file("sshd_config"), "-E", file("sshd.log")];
  return {
    home: file("home"),
    sshd: isRoot ? ["unshare", "--mount", "sh", "-c", asUser, file("passwd"), ...sshd] : sshd,
    login: [
      ...["-F", "none", "-l", isRoot ? "far" : os.userInfo().username, "-i", file("user")],
      ...["-o", "SendEnv=*_TOKEN", "-o", "IdentitiesOnly=yes"],
    ],
  };
}

export function cutConnections(top) {
  for (const { pid, command } of processes())
    if (command.startsWith("ssh ") && command.includes(top)) process.kill(pid, "SIGKILL");
}

export async function startSshd(top) {
  const { home, sshd, login } = makeMachine(top);
  const port = await freePort();
  const known = path.join(top, "known_hosts");
  fs.writeFileSync(known, `[127.0.0.1]:${port} ${fs.readFileSync(path.join(top, "host.pub"), "utf8")}`);
  let server;
  const machine = {
    home,
    config: {
      type: "ssh",
      host: "127.0.0.1",
      sshArgs: [...login, "-p", `${port}`, "-o", `UserKnownHostsFile=${known}`],
    },
    async start() {
      server = spawn(sshd[0], [...sshd.slice(1), "-D", "-p", `${port}`], { stdio: "ignore" });
      await until("sshd", () => isListening(port));
    },
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
      cutConnections(top);
    },
  };
  await machine.start();
  return machine;
}
