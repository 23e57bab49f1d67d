// The sandbox that macOS has built in.
import type { FindSandbox, Rule } from "../../ports/sandbox.ts";
import { tryProgram } from "../../system/try-program.ts";

const PROGRAM = "/usr/bin/sandbox-exec";

// The last rule that matches wins. Names and sizes stay visible, since programs look at each folder above their own.
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev"))',
  // Either would have another process do the work, outside the sandbox.
  "(deny appleevent-send lsopen)",
];
const VERBS: Record<Rule["access"], (place: string) => string> = {
  write: (place) => `(allow file-read-data file-write* ${place})`,
  read: (place) => `(allow file-read-data ${place}) (deny file-write* ${place})`,
  scratch: (place) => `(deny file-read-data file-write* ${place})`,
  none: (place) => `(deny file-read-data file-write* ${place}) (deny network-outbound (remote unix-socket ${place}))`,
};

/** Paths are parameters, so that no name can be read as part of the profile. */
export function seatbeltCommand(argv: readonly string[], rules: readonly Rule[]): string[] {
  const profile = [...BASE, ...rules.map(({ access }, index) => VERBS[access](`(subpath (param "P${index}"))`))];
  const parameters = rules.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]);
  return [PROGRAM, "-p", profile.join("\n"), ...parameters, ...argv];
}

export const findSeatbelt: FindSandbox = async () => {
  // One rule of each kind, so that a profile which this macOS refuses shows here and not in a turn.
  const rules = (["write", "read", "scratch", "none"] as const).map((access) => ({
    path: "/private/var/empty",
    access,
  }));
  const { ok, output } = await tryProgram(seatbeltCommand(["/usr/bin/true"], rules), {});
  if (ok) return { name: "sandbox-exec", complaint: "sandbox-exec: ", confine: seatbeltCommand };
  return { why: `sandbox-exec cannot start here: ${output}`, fix: "start gantry outside any other sandbox" };
};
