// Installs Debian's packages, for the programs that the machine lacks.
import { execFileSync } from "node:child_process";
import which from "which";

const isInstalled = (name) => {
  try {
    return execFileSync("dpkg-query", ["-W", "-f=${Status}", name], { stdio: "pipe" }).includes("ok installed");
  } catch {
    return false;
  }
};

export function aptInstall(...packages) {
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !which.sync("apt-get", { nothrow: true }))
    throw new Error(`Install these first, as with: sudo apt-get install ${missing.join(" ")}`);
  console.error(`Installing ${missing.join(", ")} with apt-get`);
  const options = { stdio: ["ignore", "ignore", 2], env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  const apt = (...args) => execFileSync("apt-get", ["-o", "DPkg::Lock::Timeout=600", "-qq", ...args], options);
  apt("update");
  apt("install", "-y", "--no-install-recommends", ...missing);
}
