// The commands that get bubblewrap to work on this system. Each text follows the words "To get one,".
import type { Env } from "../../system/env.ts";

export interface System {
  /** The text of one of its files, if that is there. */
  read(file: string): string | undefined;
  env: Env;
}

/** By the names in os-release(5). A derived distribution lists its parent under ID_LIKE. */
const INSTALLERS: [RegExp, string[]][] = [
  [/^(?:debian|ubuntu)$/, ["apt-get update", "apt-get install bubblewrap"]],
  [/^(?:fedora|rhel|centos)$/, ["dnf install bubblewrap"]],
  [/suse/, ["zypper install bubblewrap"]],
  [/^arch$/, ["pacman -S bubblewrap"]],
  [/^alpine$/, ["apk add bubblewrap"]],
  [/^void$/, ["xbps-install bubblewrap"]],
  [/^gentoo$/, ["emerge sys-apps/bubblewrap"]],
];

const WSL_1 =
  "move from WSL 1, which has no namespaces, to WSL 2: in PowerShell, find the distribution's name with `wsl --list`, and run: wsl --set-version";

/** Root often has no sudo, as in a container. */
function asRoot(system: System, commands: readonly string[]): string {
  const isRoot = /^Uid:\s+0\s/m.test(system.read("/proc/self/status") ?? "");
  return commands.map((command) => (isRoot ? command : `sudo ${command}`)).join(" && ");
}

/** WSL 2 has a real kernel, whose release has a small `microsoft`. */
function leaveWsl1(system: System): string | undefined {
  if (!system.read("/proc/sys/kernel/osrelease")?.includes("-Microsoft")) return undefined;
  return `${WSL_1} ${system.env.WSL_DISTRO_NAME ?? "<name>"} 2`;
}

export function howToInstall(system: System): string {
  const release = system.read("/etc/os-release") ?? system.read("/usr/lib/os-release") ?? "";
  const names = [...release.matchAll(/^ID(?:_LIKE)?=["']?([^"'\n]*)/gm)].flatMap(([, each = ""]) => each.split(" "));
  const [, commands] = INSTALLERS.find(([pattern]) => names.some((name) => pattern.test(name))) ?? [];
  const command = names.includes("nixos") ? "nix-env -iA nixos.bubblewrap" : commands && asRoot(system, commands);
  return leaveWsl1(system) ?? (command ? `run: ${command}` : "install your distribution's package `bubblewrap`");
}

/** A container shows its host's settings, which cannot be changed from inside. */
function openContainer(system: System): string | undefined {
  const again = (command: string): string =>
    `let this container make namespaces, which loosens its own confinement, by starting it with: ${command}`;
  if (system.read("/run/.containerenv") !== undefined)
    return again("podman run --security-opt unmask=ALL --security-opt label=disable --security-opt seccomp=unconfined");
  if (system.env.KUBERNETES_SERVICE_HOST)
    return again(
      "`hostUsers: false`, and in its securityContext `procMount: Unmasked` and an Unconfined seccompProfile and appArmorProfile",
    );
  if (system.read("/.dockerenv") === undefined) return undefined;
  const options = ["seccomp", "apparmor", "systempaths"].map((name) => `--security-opt ${name}=unconfined`);
  return again(`docker run ${options.join(" ")}`);
}

function changeSetting(system: System, program: string): string {
  const is = (setting: string, value: string): boolean =>
    system.read(`/proc/sys/${setting.replace(".", "/")}`)?.trim() === value;
  const set = (line: string): string =>
    `run: ${asRoot(system, [`sh -c 'echo ${line} >/etc/sysctl.d/99-user-namespaces.conf'`, "sysctl --system"])}`;
  if (is("kernel.unprivileged_userns_clone", "0")) return set("kernel.unprivileged_userns_clone=1");
  if (is("user.max_user_namespaces", "0")) return set("user.max_user_namespaces=15000");
  if (!is("kernel.apparmor_restrict_unprivileged_userns", "1"))
    return "start gantry outside any other sandbox, on a kernel that allows user namespaces";
  const profile = "bwrap-userns-restrict";
  const commands = asRoot(system, [
    "apt-get install bubblewrap apparmor-profiles",
    `cp /usr/share/apparmor/extra-profiles/${profile} /etc/apparmor.d/`,
    `apparmor_parser -r /etc/apparmor.d/${profile}`,
  ]);
  // The profile is for the system's own program.
  const first = program === "/usr/bin/bwrap" ? "" : `put /usr/bin before ${program} on your PATH, and `;
  return `${first}give bubblewrap its AppArmor profile: ${commands}`;
}

export const howToAllow = (system: System, program: string): string =>
  leaveWsl1(system) ?? openContainer(system) ?? changeSetting(system, program);
