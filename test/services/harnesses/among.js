// A sandboxed project among servers of the test's own, in a network namespace of its own. See hosts.mjs.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { project } from "../../kit/project.js";
import { AS_ROOT, GANTRY, UNSHARE } from "./offline.mjs";

const HOSTS = fileURLToPath(new URL("hosts.mjs", import.meta.url));

export const confined = ({ config, ...options } = {}) =>
  project({
    ...options,
    config: { sandbox: "required", ...config },
  });

/** Runs a shell script among the servers. Returns each JSON document that it printed. */
export async function among(p, script) {
  const whole = `gantry() { '${GANTRY.join("' '")}' "$@"; }\n${script}\nexit 0`;
  const argv = [...AS_ROOT, ...UNSHARE, process.execPath, HOSTS, p.top, whole];
  const { stdout } = await promisify(execFile)("unshare", argv, { cwd: p.root, env: p.env });
  return stdout.match(/^\{(?:.*\}$|[^]*?^\})/gm).map((text) => JSON.parse(text));
}

export const curls = (url, flags = "") => `test "$(curl -fsL ${flags} ${url})" = ok`;
