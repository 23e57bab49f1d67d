// Chromium, from Debian's packages if the machine has none.
import which from "which";
import { aptInstall } from "../apt.mjs";

export const findChromium = () =>
  [process.env.CHROMIUM, "chromium", "chromium-browser", "google-chrome"]
    .map((name) => name && which.sync(name, { nothrow: true }))
    .find(Boolean);

export function install() {
  if (!findChromium()) aptInstall("chromium", "fonts-dejavu-core");
}
