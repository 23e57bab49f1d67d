// A project whose tests drive a real Chromium, in the sandbox.
import { expect, test } from "vitest";
import { calcSample } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { findChromium } from "./install.mjs";

const BROWSE = `import { execFile } from "node:child_process";
import http from "node:http";
const server = http.createServer((_, out) => out.end("<html><script>document.write(6 * 7)</script></html>"));
server.listen(process.env.PORT, "127.0.0.1", () => {
  const flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"];
  const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
  execFile(process.argv[2], [...flags, ...asRoot, "--dump-dom", "http://localhost:" + process.env.PORT], (error, page) => {
    if (!page.includes("42")) throw error ?? new Error(page);
    process.exit(0);
  });
});
`;

test.runIf(process.platform === "linux")("a check opens its own server's page in Chromium", async () => {
  const checks = { ...calcSample.config.checks, browser: `node browse.mjs ${findChromium()}` };
  const p = project({ files: { "browse.mjs": BROWSE }, config: { sandbox: "required", checks } });
  expect(ends(await p.run(), "ready").checks).toContainEqual({ name: "browser", result: "passed" });
});
