// The systems here are stand-ins: a few files and variables of each.
import { expect, test } from "vitest";
import { howToAllow, howToInstall } from "../../src/adapters/bubblewrap/advice.ts";

const system = (files, more) => ({ read: (file) => files[file], env: {}, ...more });
const APPARMOR = { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n" };
const kernel = (release) => ({ "/proc/sys/kernel/osrelease": release, "/etc/os-release": "ID=ubuntu" });

test.for([
  ['VERSION_ID="22"\nID=linuxmint\nID_LIKE="ubuntu debian"', "sudo apt-get install bubblewrap"],
  ['ID="rocky"\nID_LIKE="rhel centos fedora"', "sudo dnf install bubblewrap"],
  ['ID="opensuse-leap"', "sudo zypper install bubblewrap"],
  ["ID=manjaro\nID_LIKE=arch", "sudo pacman -S bubblewrap"],
  ["ID=nixos", "run: nix-env -iA nixos.bubblewrap"],
  ["ID=other", "your distribution's package"],
])("bubblewrap on %j is installed with %s", ([release, command]) => {
  expect(howToInstall(system({ "/etc/os-release": release }))).toContain(command);
});

test("root needs no sudo", () => {
  expect(howToInstall(system({ "/etc/os-release": "ID=alpine", "/proc/self/status": "Uid:\t0\t0\t0\t0\n" }))).toBe(
    "run: apk add bubblewrap",
  );
});

test.for([
  ["AppArmor", APPARMOR, /^give .* && sudo apparmor_parser -r \/etc\/apparmor.d\/bwrap-userns-restrict$/],
  ["Docker on such a host", { ...APPARMOR, "/.dockerenv": "" }, /docker run .*seccomp=.*apparmor=.*systempaths=/],
  ["Podman", { "/run/.containerenv": "" }, /podman run --security-opt unmask=ALL/],
  ["a limit of 0", { "/proc/sys/user/max_user_namespaces": "0\n" }, /max_user_namespaces=15000.*sysctl --system/],
])("where %s forbids namespaces, the advice is for that", ([, files, advice]) => {
  expect(howToAllow(system(files), "/usr/bin/bwrap")).toMatch(advice);
});

test("AppArmor's profile does not cover a bubblewrap from elsewhere", () => {
  expect(howToAllow(system(APPARMOR), "/opt/bin/bwrap")).toContain("put /usr/bin before /opt/bin/bwrap");
});

test("WSL 1 is told to become WSL 2, with or without bubblewrap", () => {
  const old = system(kernel("4.4.0-19041-Microsoft\n"), { env: { WSL_DISTRO_NAME: "Ubuntu" } });
  for (const advice of [howToInstall(old), howToAllow(old, "/usr/bin/bwrap")])
    expect(advice).toMatch(/wsl --set-version Ubuntu 2$/);
  expect(howToInstall(system(kernel("6.6.87.2-microsoft-standard-WSL2\n")))).toContain("apt-get install");
});
