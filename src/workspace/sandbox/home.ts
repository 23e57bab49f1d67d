// What a confined process gets of the user's home folder and of the machine.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Rule, rulesFor } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import { listFolder, readIfThere } from "../../system/files.ts";
import { fromAll } from "../../toolchains/all.ts";

const list = (text: string): string[] => text.trim().split(/\s+/);

/** The files directly in the home folder are hidden, as keys, histories and shell profiles are there. These are not. */
const HARMLESS =
  /^\.(git(config|ignore|attributes).*|editorconfig|tool-versions|\w+-version|(nvm|asdf|conda|bazel|gem)rc|testcontainers\.properties)$/;
/** These are hidden only if they hold a login. */
const REGISTRY_FILES = list(".npmrc .yarnrc .yarnrc.yml .bunfig.toml");
export const REGISTRY_LOGIN = /_auth|password|token|npmAuth|:\/\/[^/\s]*@/i;

const CREDENTIALS = [
  ...list(`.ssh .gnupg .aws .azure .azure-devops .kube .oci .docker/config.json .password-store .1password .mozilla
    .thunderbird .pki .terraform.d/credentials.tfrc.json .pulumi/credentials.json .gem/credentials .git-credential-cache
    .m2/settings-security.xml .composer/auth.json Library/Cookies Library/Safari`),
  ...["Google/Chrome", "Firefox", "glab-cli", "tea"].map((name) => `Library/Application Support/${name}`),
];
const CREDENTIALS_BY_XDG = {
  CONFIG:
    list(`gh hub glab-cli tea .jira git/credentials gcloud doctl op rclone sops github-copilot containers/auth.json
    pypoetry/auth.toml composer/auth.json google-chrome chromium BraveSoftware microsoft-edge Code/User`),
  DATA: list("keyrings kwalletd python_keyring uv/credentials fish atuin"),
  CACHE: list("huggingface/token huggingface/stored_tokens git/credential"),
};

/** Package managers and compilers fail where they cannot write to these. */
const caches = (env: Env): Rule[] => [
  ...rulesFor("write", [
    `${inXdg(env, "CACHE")}/`,
    ...list(".ivy2 .pub-cache Library/Caches").map((name) => inHome(env, name)),
  ]),
  ...fromAll((each) => each.sandboxRules?.(env)),
];

/** The home folder as a new one that holds the user's folders, read-only. So a tool can still make its own there. */
export function homeEntries(home: string): Rule[] {
  const isShown = (name: string): boolean => {
    const file = path.join(home, name);
    if (REGISTRY_FILES.includes(name)) return !REGISTRY_LOGIN.test(readIfThere(file) ?? "");
    return HARMLESS.test(name) || (fs.existsSync(file) && fs.statSync(file).isDirectory());
  };
  return rulesFor(
    "read",
    listFolder(home)
      .filter(isShown)
      .map((name) => path.join(home, name)),
  );
}

export function machineRules(env: Env): Rule[] {
  const { uid } = fs.statSync(inHome(env), { throwIfNoEntry: false }) ?? { uid: 0 };
  const xdg = Object.entries(CREDENTIALS_BY_XDG).flatMap(([kind, names]) =>
    names.map((name) => inXdg(env, kind as keyof typeof CREDENTIALS_BY_XDG, name)),
  );
  return [
    // Shared, since a service that setup started may have its socket there.
    ...rulesFor("write", ["/tmp", "/var/tmp", env.TMPDIR ?? os.tmpdir()]),
    ...caches(env),
    ...rulesFor("none", [...CREDENTIALS.map((name) => inHome(env, name)), ...xdg]),
    ...rulesFor("none", [env.GNUPGHOME, env.GH_CONFIG_DIR, env.GLAB_CONFIG_DIR, env.CLOUDSDK_CONFIG, env.KUBECONFIG]),
    // Sockets through which a process could use the user's keys, or type into their session.
    ...rulesFor("none", [env.SSH_AUTH_SOCK, env.XDG_RUNTIME_DIR, `/run/user/${uid}`, `/tmp/tmux-${uid}`]),
  ];
}
