// gantry's limits in the language of macOS's sandbox. The last rule that matches wins, but one that names an operation,
// such as `file-read-data`, wins over any with a wildcard, such as `file-read*`.
import path from "node:path";
import type { ClosedNetwork, Limits, Rule } from "../../ports/sandbox.ts";
import { isInside } from "../../system/files.ts";
import { serviceRules } from "./services.ts";

const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev"))',
  // The user's terminals. One that the process has opened itself carries the extension.
  '(deny file-read-data file-write-data (require-all (regex #"^/dev/ttys[0-9]+") (require-not (extension "com.apple.sandbox.pty"))))',
  // F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that was opened only for reading.
  "(deny system-fcntl (fcntl-command 80 110))",
  // Each would have another process do the work, outside the sandbox.
  "(deny appleevent-send lsopen job-creation user-preference-write)",
  // Other processes hold tokens in their variables, which either a sysctl or `process-info` would show.
  "(deny signal process-info* mach-priv-task-port)",
  "(allow signal process-info* mach-priv-task-port (target self) (target same-sandbox))",
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
];

const LOOK = "file-read-metadata file-test-existence";
/** Programs take a missing settings file in their stride, and many, such as Yarn 1, die on a forbidden one. */
const AS_MISSING = "(with errno ENOENT)";

const sockets = (verb: string, name: string): string =>
  `(${verb} network-outbound (remote unix-socket (subpath ${name})))`;

/**
 * Only a file that has a rule of its own loses its metadata. Programs look at each folder above their own, and at their
 * standard output, which is a file in a hidden folder.
 */
const hide = (name: string): string[] => [
  `(deny file-read-data (subpath ${name}) ${AS_MISSING})`,
  `(deny ${LOOK} (require-all (literal ${name}) (vnode-type REGULAR-FILE)) ${AS_MISSING})`,
  `(deny file-write* (subpath ${name}))`,
  sockets("deny", name),
];
const open = (name: string, writing: string): string[] => [
  `(allow file-read-data (subpath ${name}))`,
  `(${writing} file-write* (subpath ${name}))`,
  sockets("allow", name),
];
const VERBS: Record<Rule["access"], (name: string) => string[]> = {
  write: (name) => open(name, "allow"),
  read: (name) => open(name, "deny"),
  scratch: hide,
  none: hide,
};

/** There is one loopback. A test's own server must answer on it, so what listens there already is closed by its port. */
const closed = ({ closedPorts }: ClosedNetwork): string[] => [
  "(deny network-outbound)",
  '(allow network-outbound (remote ip "localhost:*"))',
  ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
];

const above = (place: string): string[] =>
  place === path.dirname(place) ? [] : [path.dirname(place), ...above(path.dirname(place))];

/** Paths are parameters, so that no name can be read as part of the profile. */
export function profileOf(limits: Limits): { text: string; parameters: string[] } {
  const { rules, network } = limits;
  const paths: string[] = [];
  const nameOf = (place: string): string => {
    if (!paths.includes(place)) paths.push(place);
    return `(param "P${paths.indexOf(place)}")`;
  };
  const writable = rules.filter(({ access }) => access === "write").map((rule) => rule.path);
  // Bun, and the agents that are built with it, list every folder above the one that they start in.
  const listed = new Set(writable.flatMap(above));
  // A rule holds for a path, so moving a folder would take what is read-only or hidden in it out of the rule's reach.
  const pinned = new Set(
    [...writable, ...rules.flatMap((rule) => above(rule.path))].filter((folder) =>
      writable.some((outer) => isInside(outer, folder)),
    ),
  );
  const folder = (place: string): string => `(require-all (literal ${nameOf(place)}) (vnode-type DIRECTORY))`;
  const lines = [
    ...BASE,
    ...serviceRules(limits),
    ...(network ? closed(network) : []),
    ...rules.flatMap((rule) => VERBS[rule.access](nameOf(rule.path))),
    ...[...listed].map((place) => `(allow file-read-data ${folder(place)})`),
    ...[...pinned].map((place) => `(deny file-write-unlink ${folder(place)})`),
  ];
  return { text: lines.join("\n"), parameters: paths.map((place, index) => `P${index}=${place}`) };
}
