// Tries what every project needs, and what no process should reach. It prints what it found as one line of JSON.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { errorText } from "../system/errors.ts";
import type { TrialFindings, TrialPlan } from "../workspace/sandbox/self-test/plan.ts";

const plan = JSON.parse(process.argv[2] ?? "") as TrialPlan;

function run(shell: string, script: string): void {
  execFileSync(shell, ["-c", script], { stdio: ["ignore", "ignore", "pipe"] });
}

async function askProxy(proxy: string): Promise<void> {
  const request = http.request(proxy, { method: "CONNECT", path: "self-test.invalid:443", agent: false });
  const [, socket] = (await once(request.end(), "connect")) as [unknown, net.Socket];
  socket.destroy();
}

const NEEDS: Record<string, () => unknown> = {
  "make a temporary file": () => run("/bin/sh", 'file=$(mktemp) && rm "$file" && : >"$TMPDIR/file"'),
  // bash keeps a short one in a pipe.
  "use a here-document": () => plan.shells.forEach((shell) => run(shell, `cat <<END\n${"x".repeat(70_000)}\nEND`)),
  "run git": () => run("/bin/sh", "git init -q --template= . && git hash-object -w --stdin"),
  "read the certificate store": () => plan.certificates.forEach((file) => fs.readFileSync(file)),
  "reach gantry's proxy": () => plan.hasProxy && askProxy(process.env.HTTPS_PROXY ?? ""),
};

async function failureOf(attempt: () => unknown): Promise<string | undefined> {
  try {
    await attempt();
    return undefined;
  } catch (error) {
    const said = (error as { stderr?: Buffer }).stderr?.toString();
    return (said || errorText(error)).slice(0, 600);
  }
}

const works = async (attempt: () => unknown): Promise<boolean> => (await failureOf(attempt)) === undefined;

/** A sandbox may show an empty file in place of a hidden one. */
function readByte(file: string): void {
  if (fs.readSync(fs.openSync(file, "r"), Buffer.alloc(1)) === 0) throw new Error("it is empty");
}

async function main(): Promise<TrialFindings> {
  const found: TrialFindings = { failed: {}, read: [], reached: [] };
  for (const [need, attempt] of Object.entries(NEEDS)) {
    const failure = await failureOf(attempt);
    if (failure !== undefined) found.failed[need] = failure;
  }
  if (!plan.hidden) return found;

  const { files, bait, port, pid, pidSpace } = plan.hidden;
  for (const file of files) if (await works(() => readByte(file))) found.read.push(file);
  if (await works(() => fs.linkSync(bait, "link"))) found.read.push(bait);
  await works(() => fs.appendFileSync(bait, "changed"));
  if (port !== undefined && (await works(() => once(net.connect(port, "127.0.0.1").end(), "connect"))))
    found.reached.push("a service on your loopback");
  // In a namespace of its own, the same id may be another process's.
  const isSameSpace = pidSpace === undefined || fs.readlinkSync("/proc/self/ns/pid") === pidSpace;
  if (isSameSpace && (await works(() => process.kill(pid, 0)))) found.reached.push("your other processes");
  return found;
}

void main().then((found) => process.stdout.write(`\n${JSON.stringify(found)}\n`, () => process.exit(0)));
