// The sandbox that macOS has built in.
import path from "node:path";
import type { ClosedNetwork, FindSandbox, Limits, Rule } from "../../ports/sandbox.ts";
import { tryProgram } from "../../system/programs.ts";

const PROGRAM = "/usr/bin/sandbox-exec";

// The last rule that matches wins. Names and sizes stay visible, since programs look at each folder above their own.
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev"))',
  // Either would have another process do the work, outside the sandbox.
  "(deny appleevent-send lsopen)",
  // It is setuid, and no sandboxed process may start such a program.
  '(allow process-exec (literal "/bin/ps") (with no-sandbox))',
];
const NO_KEYCHAIN =
  '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))';

const sockets = (verb: string, place: string): string => `(${verb} network-outbound (remote unix-socket ${place}))`;
const hide = (place: string): string => `(deny file-read-data file-write* ${place}) ${sockets("deny", place)}`;
const VERBS: Record<Rule["access"], (place: string) => string> = {
  write: (place) => `(allow file-read-data file-write* ${place}) ${sockets("allow", place)}`,
  read: (place) => `(allow file-read-data ${place}) (deny file-write* ${place}) ${sockets("allow", place)}`,
  scratch: hide,
  none: hide,
};

/** There is one loopback. A test's own server must answer on it, so what listens there already is closed by its port. */
const closed = ({ closedPorts }: ClosedNetwork): string[] => [
  "(deny network-outbound)",
  '(allow network-outbound (remote ip "localhost:*"))',
  ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
];

const isOpen = ({ access }: Rule): boolean => access === "read" || access === "write";
const above = (place: string): string[] =>
  place === path.dirname(place) ? [] : [path.dirname(place), ...above(path.dirname(place))];

/** Paths are parameters, so that no name can be read as part of the profile. */
export function seatbeltCommand(argv: readonly string[], { rules, network }: Limits): string[] {
  // Bun, and the agents that are built with it, list every folder above the one that they start in.
  const listed = [...new Set(rules.filter(({ access }) => access === "write").flatMap((rule) => above(rule.path)))];
  const hasKeychain = rules.some((rule) => isOpen(rule) && rule.path.endsWith("/Library/Keychains"));
  const profile = [
    ...BASE,
    ...(hasKeychain ? [] : [NO_KEYCHAIN]),
    ...(network ? closed(network) : []),
    ...rules.map(({ access }, index) => VERBS[access](`(subpath (param "P${index}"))`)),
    ...listed.map((_, index) => `(allow file-read-data (literal (param "L${index}")))`),
  ];
  const parameters = [
    ...rules.flatMap((rule, index) => ["-D", `P${index}=${rule.path}`]),
    ...listed.flatMap((folder, index) => ["-D", `L${index}=${folder}`]),
  ];
  return [PROGRAM, "-p", profile.join("\n"), ...parameters, ...argv];
}

export const findSeatbelt: FindSandbox = async () => {
  // One rule of each kind, so that a profile which this macOS refuses shows here and not in a turn.
  const rules = (["write", "read", "scratch", "none"] as const).map((access) => ({
    path: "/private/var/empty",
    access,
  }));
  const trial = seatbeltCommand(["/usr/bin/true"], { rules, network: { closedPorts: [1] } });
  const { ok, output } = await tryProgram(trial, {});
  if (!ok) {
    const fix = "start gantry outside any other sandbox";
    return { why: `sandbox-exec cannot start here: ${output}`, fix, isForbidden: true };
  }
  return {
    name: "sandbox-exec",
    complaint: "sandbox-exec: ",
    hasNamespaces: false,
    canLayer: () => Promise.resolve(false),
    confine: seatbeltCommand,
  };
};
