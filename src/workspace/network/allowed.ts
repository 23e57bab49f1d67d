// What one confined process may reach.
import path from "node:path";
import { hasServers } from "../../config/schema.ts";
import { pickEnv } from "../../system/env.ts";
import { isFile, listFolder, readStart } from "../../system/files.ts";
import { endpointOf, isListed, LOCALHOST } from "../../system/hosts.ts";
import { filesToCopy } from "../copies/copied.ts";
import { Copy } from "../copies/copy.ts";
import { remembered, type Workspace } from "../workspace.ts";

const MOST_FILES = 200;
const MOST_BYTES = 64 * 1024;

const HERE = String.raw`(?<![\w.-])(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?![\w.-])`;
const WITH_PORT = new RegExp(String.raw`${HERE}:(\d+)`, "gi");
const WITHOUT_PORT = new RegExp(String.raw`\b([a-z]+)[\w+]*://(?:[^\s/]*@)?${HERE}(?!:\d)`, "gi");
/** `DB_PORT=5432`, `PGPORT=5432` or `port: 5432`. A bare `PORT` is where the project's own server listens. */
const PORT_SETTING = /(?:\b(?:\w+_|PG)PORT|\b(?:\w+_)?port|[a-z]Port)["']?\s*[=:]\s*["']?(\d+)/g;
const USUAL_PORTS: Record<string, number> = {
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mariadb: 3306,
  redis: 6379,
  rediss: 6379,
  mongodb: 27017,
  amqp: 5672,
  memcached: 11211,
  nats: 4222,
};

/** The loopback ports that settings name. */
export function portsNamedIn(text: string): number[] {
  const given = [...text.matchAll(WITH_PORT), ...text.matchAll(PORT_SETTING)].map(([, port]) => Number(port));
  const usual = [...text.matchAll(WITHOUT_PORT)].flatMap(([, scheme = ""]) => USUAL_PORTS[scheme.toLowerCase()] ?? []);
  return [...given, ...usual];
}

/** From the user's checkout, since a turn can edit those in its copy. */
function portsInCopiedFiles(workspace: Workspace): Promise<number[]> {
  const { repo, settings } = workspace;
  return remembered(
    workspace,
    `ports ${JSON.stringify([settings.config.worktree.copy, settings.generation])}`,
    async () =>
      (await filesToCopy(repo, settings.config))
        .filter((file) => !/(?:^|\/)(?:node_modules|\.?venv|vendor)\//.test(file))
        .sort((one, other) => one.split("/").length - other.split("/").length)
        .slice(0, MOST_FILES)
        .map((file) => path.join(repo.root, file))
        .filter(isFile)
        .flatMap((file) => portsNamedIn(readStart(file, MOST_BYTES))),
  );
}

/** A service on a fixed port is started for the first copy, and found running by the others. */
function portsOfServices(workspace: Workspace, copy: Copy): number[] {
  const { services, reset } = workspace.settings.config.worktree;
  if (services === undefined) return [];
  // What can be reset belongs to one copy.
  const names = reset === undefined ? listFolder(path.dirname(copy.meta)) : [path.basename(copy.folder)];
  const copies = names.map((name) => new Copy(copy.repo, path.join(workspace.home, name)));
  return [...copies.flatMap(({ memo }) => memo.servicePorts ?? []), ...(copy.memo.port ? [copy.memo.port] : [])];
}

/** The entries that a person has given, in the configuration or by `allow-host`. */
export function chosenHosts({ settings: { config, allowedHosts } }: Pick<Workspace, "settings">): string[] {
  return [...(config.network === "open" ? [] : config.network.allow), ...allowedHosts];
}

/** The machine's loopback ports that a process in `copy` is given. `listening` is asked only if it matters. */
export async function openPorts(
  workspace: Workspace,
  copy: Copy,
  allow: readonly string[],
  listening: () => number[],
): Promise<number[]> {
  const passed = Object.entries(pickEnv(workspace.env, workspace.settings.config.worktree.env));
  // Where the copy has servers of its own, the settings are taken to mean those.
  const inSettings = hasServers(workspace.settings.config)
    ? []
    : [...portsNamedIn(passed.map((entry) => entry.join("=")).join("\n")), ...(await portsInCopiedFiles(workspace))];
  const named = [...inSettings, ...portsOfServices(workspace, copy)];
  const listed = allow.map(endpointOf).flatMap(({ host, port }) => (host === LOCALHOST && port ? [port] : []));
  const isAll = isListed(allow, { host: LOCALHOST });
  // A named port with nothing behind it stays free, since it is likely that of a server which the tests start.
  const served = isAll || named.length > 0 ? listening().filter((port) => isAll || named.includes(port)) : [];
  return [...new Set([...listed, ...served])];
}
