// gantry against a bare script that does the same work.
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The command line of a script in floor/. `agent` is a program and its one argument. */
export const floor = (name, { top }, agent) => [
  "/bin/sh",
  fileURLToPath(new URL(`floor/${name}.sh`, import.meta.url)),
  path.join(top, "trees"),
  ...agent,
];
