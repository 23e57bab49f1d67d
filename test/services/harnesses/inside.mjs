// The first process in the namespaces that offline.mjs makes: serves the scripted model and runs one command.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { MODEL_PORT } from "./programs.mjs";
import { serveScriptedModel } from "./scripted-model.mjs";

const { argv, cwd, env, input, scripts, files } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));

execFileSync("ip", ["link", "set", "lo", "up"]);
const model = await serveScriptedModel(scripts, MODEL_PORT, () => fs.writeFileSync(files.hung, ""));

const child = spawn(argv[0], argv.slice(1), {
  cwd,
  env,
  stdio: ["pipe", fs.openSync(files.stdout, "w"), fs.openSync(files.stderr, "w")],
});
child.stdin.on("error", () => undefined).end(input);
const [code] = await once(child, "exit");
const left = execFileSync("ps", ["-e", "-o", "pid=,stat=,args="], { encoding: "utf8" })
  .split("\n")
  .filter((row) => row.trim() && !/^\s*(1 |\d+ Z)|ps -e/.test(row));
process.stdout.write(JSON.stringify({ code, left, requests: model.requests }), () => process.exit(0));
