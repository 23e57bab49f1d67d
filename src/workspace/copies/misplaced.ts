// A setup that starts services was written for a gantry that ran it outside the sandbox.
import type { Config } from "../../config/schema.ts";
import { UserError } from "../../system/errors.ts";

const NEEDS_DAEMON = /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:sudo\s+)?(?:docker|podman|nerdctl)(?:-compose)?\s/;
const STARTS_SERVICE = /\b(?:systemctl|brew services|supabase|pm2) start\b|\bpg_ctl\b.*\bstart\b|--daemonize\b/;
/** A command is sent to the background, and none waits for it. */
const IN_BACKGROUND = /(?<![&>|<])&(?![&>])(?![^]*\bwait\b)/;

const unquoted = (line: string): string => line.replace(/'[^']*'|"(?:[^"\\]|\\.)*"/g, "''");

/** Throws if `worktree.setup` does what no confined command can. The fix holds the new configuration. */
export function refuseMisplacedServices({ worktree, sandboxPaths }: Config, run = "<run>"): void {
  const { setup, services } = worktree;
  if (setup === undefined) return;
  const hasSocket = [...(sandboxPaths?.read ?? []), ...(sandboxPaths?.write ?? [])].some((each) =>
    /docker|podman/.test(each),
  );
  const isService = (part: string): boolean =>
    [STARTS_SERVICE, IN_BACKGROUND, ...(hasSocket ? [] : [NEEDS_DAEMON])].some((sign) => sign.test(unquoted(part)));
  if (!isService(setup)) return;

  // Only a plain chain can be taken apart.
  const parts =
    setup.match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|(?!&&)[^\n])+/g)?.map((part) => part.replace(/^&/, "").trim()) ?? [];
  const isChain = !/\|\||\b(?:if|for|while|until|case|cd|export)\b|[(){}]|\\$/m.test(unquoted(setup));
  const [moved, kept] = isChain
    ? [parts.filter(isService), parts.filter((part) => part && !isService(part))]
    : [[setup], []];
  const lines = [
    `services: ${JSON.stringify([...(services === undefined ? [] : [services]), ...moved].join(" && "))}`,
    kept.length > 0 ? `setup: ${JSON.stringify(kept.join(" && "))}` : "keep in `setup` only what installs and builds",
  ];
  throw new UserError("worktree.setup starts a service, and setup runs in the sandbox", {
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
