// The sandbox that macOS has built in.
import type { FindSandbox, Limits, Sandbox } from "../../ports/sandbox.ts";
import { runProgram, tryProgram } from "../../system/programs.ts";
import { profileOf } from "./profile.ts";

const PROGRAM = "/usr/bin/sandbox-exec";

export function seatbeltCommand(argv: readonly string[], limits: Limits): string[] {
  const { text, parameters } = profileOf(limits);
  return [PROGRAM, "-p", text, ...parameters.flatMap((each) => ["-D", each]), ...argv];
}

/** `mktemp`, Java and Apple's compilers ask the system for these, whatever TMPDIR says. */
async function systemFolders(): Promise<Sandbox["systemFolders"]> {
  const ask = async (name: string): Promise<string> =>
    (await runProgram(["/usr/bin/getconf", name], { env: {} })).stdout.trim();
  const [temporary, cache] = await Promise.all([ask("DARWIN_USER_TEMP_DIR"), ask("DARWIN_USER_CACHE_DIR")]);
  return temporary && cache ? { temporary, cache, variable: "DIRHELPER_USER_DIR_SUFFIX" } : undefined;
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
    systemFolders: await systemFolders(),
    canLayer: () => Promise.resolve(false),
    confine: seatbeltCommand,
  };
};
