// What a confined process gets of the user's home folder and of the machine, whatever its language.
import os from "node:os";
import path from "node:path";
import { type Place, placesFor, type Rule, rulesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";

/** Where daemons have their sockets, Docker's and the session bus among them. */
const SOCKETS = ["/run", "/var/run", "/var/snap/lxd/common", "/var/lib/lxd", "/var/lib/incus", "/mnt/wsl"];
/** macOS gives each user further folders for temporary files and caches. */
const TEMPORARY = ["/tmp", "/var/tmp", "/private/var/folders"];
/** On some systems, these are in /run, or are links into it. */
export const SYSTEM_FILES = ["/etc/resolv.conf", "/run/current-system", "/run/opengl-driver", "/run/host/usr"];
/** The socket through which macOS looks names up. */
export const NAME_SERVER = "/var/run/mDNSResponder";

/** Other disks and people's data, such as the Windows profile under WSL. */
const OTHER_DATA = ["/mnt", "/media", "/srv"];

const XDG_KINDS = ["CONFIG", "DATA", "CACHE", "STATE"] as const;

/** Folders that hold a little of everything. No variable, argument or PATH entry opens one of them whole. */
export const sharedFolders = (env: Env): string[] => [
  ...[inHome(env), ...XDG_KINDS.flatMap((kind) => [inXdg(env, kind), inXdg({ HOME: env.HOME }, kind)])],
  ...[...TEMPORARY, env.TMPDIR ?? os.tmpdir(), ...SOCKETS],
  ...OTHER_DATA,
  ...(inHome(env).startsWith("/home/") ? ["/home"] : []),
];

export const emptyFolders = (env: Env): Rule[] => rulesFor("scratch", [...sharedFolders(env), env.XDG_RUNTIME_DIR]);

/** Sends programs to `folder`, also those that ignore TMPDIR and would turn to a place that macOS's sandbox closes. */
export const temporaryEnv = (folder: string): Record<string, string> => ({
  TMPDIR: folder,
  CLAUDE_CODE_TMPDIR: folder,
  // zsh's here-documents
  TMPPREFIX: path.join(folder, "zsh"),
  // Where Apple's git and compilers note the real programs' paths. Whoever could write the user's would choose those.
  xcrun_db: path.join(folder, "xcrun_db"),
});

export const commonPlaces = (env: Env): Place[] => [
  { path: inXdg(env, "CACHE"), use: "cache", variable: "XDG_CACHE_HOME" },
  { path: inHome(env, ".pub-cache"), use: "cache", variable: "PUB_CACHE" },
  ...placesFor("read", [inHome(env, ".nix-profile"), inHome(env, ".fonts"), inXdg(env, "CONFIG", "git/ignore")]),
];

/** Logins that stay hidden when they are kept elsewhere than the home folder, or a folder above them is opened. */
export const logins = (env: Env): string[] =>
  [
    ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".git-credentials"].map((name) => inHome(env, name)),
    ...["gh", "glab-cli", "tea", "gcloud", "git/credentials"].map((name) => inXdg(env, "CONFIG", name)),
    ...[inXdg(env, "DATA", "keyrings"), inHome(env, "Library/Keychains"), env.DOCKER_HOST?.replace("unix://", "")],
    ...[env.GNUPGHOME, env.GH_CONFIG_DIR, env.GLAB_CONFIG_DIR, env.CLOUDSDK_CONFIG, env.KUBECONFIG, env.SSH_AUTH_SOCK],
  ].flatMap((place) => (place?.startsWith("/") ? [place] : []));
