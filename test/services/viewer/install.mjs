// Chromium, from Debian's packages if the machine has none.
import { execFileSync } from "node:child_process";
import which from "which";

export const findChromium = () =>
  [process.env.CHROMIUM, "chromium", "chromium-browser", "google-chrome"]
    .map((name) => name && which.sync(name, { nothrow: true }))
    .find(Boolean);

export function install() {
  if (findChromium()) return;
  if (process.getuid?.() !== 0 || !which.sync("apt-get", { nothrow: true }))
    throw new Error(
      "Chromium is missing: install it, as with `sudo apt-get install chromium`, or name it in CHROMIUM.",
    );
  console.error("Installing Chromium with apt-get");
  const options = { stdio: ["ignore", "ignore", 2], env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  execFileSync("apt-get", ["update", "-qq"], options);
  execFileSync(
    "apt-get",
    ["install", "-y", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core"],
    options,
  );
}
