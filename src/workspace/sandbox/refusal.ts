// Whether the sandbox is why a job failed, and what a person can do about it.
import fs from "node:fs";
import path from "node:path";
import { hasServers } from "../../config/schema.ts";
import type { Refusal } from "../../engine/verdict.ts";
import { inHome } from "../../system/env.ts";
import { isInside, readIfThere, resolved } from "../../system/files.ts";
import { endpointOf, isListed, LOCALHOST } from "../../system/hosts.ts";
import { listeningPorts } from "../../system/listening.ts";
import { commandFor, type Remedy } from "../../system/remedy.ts";
import { remembered, type Workspace } from "../workspace.ts";
import { type Confinement, confinementOf, refusalsFile } from "./confine.ts";
import { NEEDS } from "./registries.ts";
import { isHidden, lookUp } from "./rule-set.ts";

/** What tools and browsers call unasked, and do well without. */
const BACKGROUND =
  /telemetry|analytics|statsig|sentry\.io$|datadoghq|posthog|segment\.(?:io|com)$|scarf\.sh$|^(?:metrics|updates?|checkpoint(?:-api)?|sparrow)\.|\.gvt\d\.com$|(?:^|\.)(?:clients\d*|accounts|www|mtalk)\.google\.com$|^(?:play|safebrowsing|[\w-]+-pa)\.googleapis\.com$|^(?:www|connectivitycheck)\.gstatic\.com$/;
const NETWORK_FAILURE =
  /fetch failed|\b(?:status|code|HTTP\S*|error|response)\W+(?:\w+\W+)?403\b|\b403\W+(?:forbidden|[!=]=)|\bE403\b|ProxyError|tunnel|ERR_PROXY|sandbox refused|connection error|unable to connect/i;
/** A test, a linter or a compiler has said what is wrong. */
const ORDINARY_FAILURE = /assert|expect|^\s*not ok\b|\bFAIL|\b\d+ (?:failed|failing|errors?)\b|\w\.\w+[:(]\d+/im;
/** Apple's tools complain of their `xcrun_db` cache, and go on without it. */
const AS_ASIDE = /\bwarn|xcrun_db|telemetry|analytics|update check|check(?:ing)? for updates?/i;
const UNRESOLVED =
  /(?:EAI_AGAIN|ENOTFOUND|[rR]esolve host(?:name)?:?|UnknownHostException:|translate host name|dial tcp: lookup) "?([a-z\d][\w.-]*\.[a-z]+)/g;
const NO_FILE =
  /ENOENT|no such file|not found|cannot find|can't open|cannot open|does not exist|EACCES|permission denied/i;
const NO_WRITING = /EROFS|read-only file system|EPERM|operation not permitted/i;
const NO_DOCKER =
  /connect to the Docker (?:daemon|API)|docker\.sock\b.*(?:no such|ENOENT)|(?:no such|ENOENT).*docker\.sock|valid Docker environment|working container runtime/i;
const MOST_NAMED = 5;

function hostRefusal({ name, isTemporary }: Workspace, entries: readonly string[]): Refusal {
  const named = [...new Set(entries)].slice(0, MOST_NAMED);
  const remedies = named.map((host): Remedy => ({ type: "allow-host", host }));
  const commands = remedies.map((each) => commandFor(isTemporary ? "<run>" : name, each)).join(" && ");
  return {
    remedies,
    reason: `the sandbox refused it ${named.join(", ")}`,
    fix: `if it should reach that, add it to network.allow in .gantry/config.yaml for later runs, or for one that has begun: ${commands}`,
  };
}

function refusedHosts(folder: string): { needs: string; host: string }[] {
  const rows = (readIfThere(refusalsFile(folder)) ?? "").split("\n").map((line) => line.split(" "));
  // The name is the process's own choice, and ends up in a command for a person to paste.
  return rows.flatMap(([needs = "", host = ""]) =>
    /^[\w.:-]+$/.test(needs) && !BACKGROUND.test(host) ? [{ needs, host }] : [],
  );
}

/** A connection that never met the proxy: to a service on the machine's loopback, or by a program that ignores proxies. */
function missedProxy(workspace: Workspace, allow: readonly string[], lines: readonly string[]): Refusal | undefined {
  const failed = lines.filter((line) =>
    /ECONNREFUSED|connection refused|(?:n't|not|failed to) connect|EPERM/i.test(line),
  );
  const ports = failed.flatMap((line) =>
    /localhost|127\.0\.0\.1|::1/.test(line)
      ? (line.match(/(?<=(?:localhost|\.1|::1\]?):|port[ =])\d+/g) ?? []).map(Number)
      : [],
  );
  const closed = ports.filter((port) => !isListed(allow, { host: LOCALHOST, port }));
  // With servers in the copy, the machine's is likely the user's own database, which nobody should be told to open.
  const mayBeMeant = closed.length > 0 && !hasServers(workspace.settings.config);
  const served = mayBeMeant ? listeningPorts().filter((port) => closed.includes(port)) : [];
  if (served.length > 0)
    return hostRefusal(
      workspace,
      served.map((port) => `${LOCALHOST}:${port}`),
    );

  // A name that the proxy itself could not look up was not sought past it.
  const own = lines.filter((line) => !line.includes("gantry's proxy could not connect"));
  const host = [...own.join("\n").matchAll(UNRESOLVED)]
    .map(([, name = ""]) => name)
    .find((name) => !BACKGROUND.test(name) && !name.endsWith(".invalid"));
  if (host === undefined) return undefined;
  const isAllowed = allow.some((entry) => isListed([entry], { host, port: endpointOf(entry).port }));
  const direct = `A program that ignores HTTPS_PROXY needs ${host}:<port> with a port from 1024 on, or else \`network: open\``;
  const refusal = hostRefusal(workspace, [host]);
  return isAllowed
    ? { reason: `it tried to reach ${host} past the sandbox's proxy`, fix: direct }
    : { ...refusal, fix: `${refusal.fix}. ${direct}` };
}

function pathRefusal(workspace: Workspace, { rules }: Confinement, lines: readonly string[]): Refusal | undefined {
  const reload = workspace.isTemporary ? "" : `, then: gantry resume ${workspace.name} --reload-config`;
  const at = lookUp(rules);
  if (lines.some((line) => NO_DOCKER.test(line)) && isHidden(at(resolved("/var/run/docker.sock")))) {
    return {
      reason: "the sandbox closes Docker's socket",
      remedies: [{ type: "reload" }],
      fix: `start containers in worktree.services; or, as whoever has the socket can leave the sandbox, add /var/run/docker.sock to sandboxPaths.write only for code that you trust${reload}`,
    };
  }
  const home = inHome(workspace.env);
  for (const line of lines.filter((each) => NO_FILE.test(each) || NO_WRITING.test(each))) {
    for (const named of line.match(/(?<![\w.:/-])\/[^\s'"`’:,;()<>]+/g) ?? []) {
      const file = resolved(named);
      const rule = at(file);
      // No setting should open these, and a tool may well look for a file in each folder above its own.
      if (
        [workspace.repo.gitDir, path.dirname(workspace.home)].some((own) => isInside(own, file) || isInside(file, own))
      )
        continue;
      const isUnseen =
        isHidden(rule) &&
        rule.standIn === undefined &&
        fs.existsSync(file) &&
        !rules.some((each) => isInside(file, each.path) && !isHidden(each));
      const isUnwritable = /EROFS|read-only/i.test(line)
        ? rule.access !== "write"
        : NO_WRITING.test(line) && isHidden(rule);
      if (!isUnseen && !isUnwritable) continue;
      const shown = isInside(home, named) ? `~${named.slice(home.length)}` : named;
      const [verb, key] =
        isUnseen && !/EROFS|read-only|\bmkdir\b/i.test(line) ? ["read", "read"] : ["write to", "write"];
      return {
        reason: `the sandbox does not let it ${verb} ${shown}`,
        remedies: [{ type: "reload" }],
        fix: `if it should, add that path or its folder to sandboxPaths.${key} in .gantry/config.yaml${reload}`,
      };
    }
  }
  return undefined;
}

/**
 * `output` is what the failed job printed. A refusal counts if the output speaks of it. With `orSilent`, it also
 * counts if the output gives no other cause.
 */
export function refusalBehind(
  workspace: Workspace,
  folder: string,
  output: string,
  orSilent: boolean,
): Refusal | undefined {
  const refusal = causeIn(workspace, folder, output, orSilent);
  const download = NEEDS.map((each) => each.fetchedBeforehand).find((each) => each?.sign.test(output));
  if (!download || !refusal?.remedies?.some(({ type }) => type === "allow-host")) return refusal;
  return { ...refusal, fix: `${download.advice}. Or, though data could then leave through that host: ${refusal.fix}` };
}

function causeIn(workspace: Workspace, folder: string, output: string, orSilent: boolean): Refusal | undefined {
  const confinement = confinementOf(folder);
  if (!confinement) return undefined;
  // What a passing test is called, or a tool says in passing, is no cause.
  const lines = output.split("\n").filter((line) => !AS_ASIDE.test(line) && !/^\s*(?:ok |[✔✓])/.test(line));
  const text = lines.join("\n");
  const refused = refusedHosts(folder);
  const named = refused.filter(({ host }) => host !== LOCALHOST && text.includes(host));
  if (named.length > 0)
    return hostRefusal(
      workspace,
      named.map(({ needs }) => needs),
    );
  const other =
    (confinement.allow && missedProxy(workspace, confinement.allow, lines)) ??
    pathRefusal(workspace, confinement, lines);
  const suspects = refused.filter(({ host }) => !output.includes(host) || host === LOCALHOST);
  if (other ?? suspects.length === 0) return other;
  const isLikely = NETWORK_FAILURE.test(text) || (orSilent && !ORDINARY_FAILURE.test(text));
  return isLikely
    ? hostRefusal(
        workspace,
        suspects.map(({ needs }) => needs),
      )
    : undefined;
}

/** Tells of each host once, also where it stopped nothing. */
export function noteRefusals(workspace: Workspace, folder: string): void {
  for (const { needs } of refusedHosts(folder))
    remembered(workspace, `refused ${needs}`, () =>
      workspace.notice(`the sandbox refused a connection to ${needs}; allow-host or network.allow would open it`),
    );
}

/** Every host that the job was refused, for a stop that has another cause. */
export function anyRefusal(workspace: Workspace, folder: string): Refusal | undefined {
  const entries = refusedHosts(folder).map(({ needs }) => needs);
  return entries.length > 0 ? hostRefusal(workspace, entries) : undefined;
}
