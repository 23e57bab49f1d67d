import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "../../../kit/script.js";
import { cutConnections, makeMachine } from "./sshd.js";

const STAND_IN = fileURLToPath(new URL("coder-stand-in.mjs", import.meta.url));

/** Puts the stand-in for Coder's CLI in a folder for the PATH. */
export function standInCoder(top) {
  const { home, sshd, login } = makeMachine(top);
  const file = (name) => path.join(top, name);
  for (const folder of ["workspaces", "cli"]) fs.mkdirSync(file(folder));
  fs.writeFileSync(file("sshd.json"), JSON.stringify(sshd));
  fs.writeFileSync(file("builds"), "");
  const line = [process.execPath, STAND_IN, top].map(quote).join(" ");
  fs.writeFileSync(file("cli/coder"), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o755 });
  return {
    home,
    config: { type: "coder", template: "agents", sshArgs: login },
    env: { PATH: `${file("cli")}:${process.env.PATH}` },
    builds: () => fs.readFileSync(file("builds"), "utf8").split("\n").slice(0, -1).map(JSON.parse),
    start: () => undefined,
    stop: () => cutConnections(top),
  };
}
