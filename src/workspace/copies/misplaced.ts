// A setup that starts services was written for a gantry that ran it outside the sandbox.
import type { Config } from "../../config/schema.ts";
import { UserError } from "../../system/errors.ts";
import { callsIn, leavesBackground, loadShell, stepsOf } from "../../toolchains/syntax/shell.ts";

const NEEDS_DAEMON = /^(?:sudo )?(?:docker|podman|nerdctl)(?:-compose)? /;
const STARTS_SERVICE = /\b(?:systemctl|brew services|supabase|pm2) start\b|\bpg_ctl\b.*\bstart\b|--daemonize\b/;
/** Throws if `worktree.setup` does what no confined command can. The fix holds the new configuration. */
export async function refuseMisplacedServices({ worktree, sandboxPaths }: Config, run = "<run>"): Promise<void> {
  const { setup, services } = worktree;
  if (setup === undefined) return;
  await loadShell();
  const hasSocket = [...(sandboxPaths?.read ?? []), ...(sandboxPaths?.write ?? [])].some((each) =>
    /docker|podman/.test(each),
  );
  const signs = [STARTS_SERVICE, ...(hasSocket ? [] : [NEEDS_DAEMON])];
  const isService = (script: string): boolean =>
    leavesBackground(script) ||
    callsIn(script).some(({ words }) => {
      // A quoted sentence is no command.
      const call = words.filter((word) => !word.includes(" ")).join(" ");
      return signs.some((sign) => sign.test(call));
    });
  if (!isService(setup)) return;

  // Only a plain chain can be taken apart.
  const steps = stepsOf(setup);
  const isChain = steps.every(({ words }) => words.length > 0 && words[0] !== "cd");
  const parts = isChain ? steps.map(({ text, inBackground }) => (inBackground ? `${text} &` : text)) : [setup];
  const moved = parts.filter(isService);
  const kept = parts.filter((part) => !isService(part));
  const lines = [
    `services: ${JSON.stringify([...(services === undefined ? [] : [services]), ...moved].join(" && "))}`,
    kept.length > 0 ? `setup: ${JSON.stringify(kept.join(" && "))}` : "keep in `setup` only what installs and builds",
  ];
  throw new UserError("worktree.setup starts a service, and setup runs in the sandbox", {
    remedies: [{ type: "reload" }],
    why: "nothing that it starts there outlives it, and Docker's socket is closed",
    fix: `in .gantry/config.yaml, under worktree, set ${lines.join(" and ")}. Services run first, from the base's files, so a server of the code under test belongs in the check that needs it. For a run that has begun, then: gantry resume ${run} --reload-config`,
  });
}

/** It suggests that a script of setup's starts something, which gantry cannot see. */
export const hasLoneTeardown = ({ worktree }: Config): boolean =>
  worktree.teardown !== undefined && worktree.services === undefined;

export const LONE_TEARDOWN = {
  detail: "worktree.teardown runs in the sandbox, as setup does, and nothing that setup starts there outlives it",
  fix: "if setup starts a service, move that command to worktree.services",
};
