// A stand-in for Coder's CLI, with only the flags that its reference documents. A workspace is a real sshd.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const [folder, command, ...args] = process.argv.slice(2);
const flag = { type: "boolean" };
const text = { type: "string" };
const FLAGS = {
  list: { search: text, output: text },
  create: {
    template: text,
    org: text,
    parameter: { ...text, multiple: true },
    "use-parameter-defaults": flag,
    yes: flag,
  },
  start: { yes: flag },
  stop: { yes: flag },
  ssh: { stdio: flag, wait: text },
};
const { values, positionals } = parseArgs({ args, options: FLAGS[command], allowPositionals: true });
const [name] = positionals;
const workspaces = path.join(folder, "workspaces");
const statusOf = (each) => fs.readFileSync(path.join(workspaces, each), "utf8");

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

if (command === "list") {
  if (values.output !== "json") fail("this stand-in prints only JSON");
  const names = fs.readdirSync(workspaces).filter((each) => each.includes(/name:(\S+)/.exec(values.search)[1]));
  console.log(JSON.stringify(names.map((each) => ({ name: each, latest_build: { status: statusOf(each) } }))));
} else if (command === "ssh") {
  if (!values.stdio || statusOf(name) !== "running") fail("the workspace is not running");
  const [program, ...rest] = JSON.parse(fs.readFileSync(path.join(folder, "sshd.json"), "utf8"));
  spawnSync(program, [...rest, "-i"], { stdio: "inherit", env: { PATH: process.env.PATH } });
} else {
  if (!values.yes) fail("there is no terminal to confirm at");
  if (name.length > 32 || !/^[a-z\d]+(-[a-z\d]+)*$/i.test(name)) fail("that is no name for a workspace");
  if (fs.existsSync(path.join(workspaces, name)) === (command === "create")) fail(`cannot ${command} ${name}`);
  if (command === "create" && values.template !== "agents") fail(`there is no template ${values.template}`);
  fs.writeFileSync(path.join(workspaces, name), command === "stop" ? "stopped" : "running");
  fs.appendFileSync(path.join(folder, "builds"), `${JSON.stringify({ command, name, ...values })}\n`);
}
