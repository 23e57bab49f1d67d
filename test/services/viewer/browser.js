// A real Chromium, and the built gantry serving it.
import { chromium } from "playwright-core";
import { until } from "../../kit/scratch.js";
import { findChromium, install } from "./install.mjs";

export function launch() {
  install();
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath: findChromium(), args });
}

/** Starts `gantry view` or `gantry docs` on a free port. */
export async function serve(checkout, ...words) {
  const { child, output, ended } = checkout.spawn([...words, "--port", "0"]);
  await until("the address", () => output.stdout.includes("\n") || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error((await ended).text);
  const url = output.stdout.trim();
  const { origin, searchParams } = new URL(url);
  const stop = () => {
    child.kill();
    return ended;
  };
  return { url, origin, token: searchParams.get("token"), stop };
}
