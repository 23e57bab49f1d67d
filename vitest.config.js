import path from "node:path";
import { defineConfig } from "vitest/config";
import { SANDBOX_BIN } from "./test/services/harnesses/install.mjs";
import { LEFT_OUT } from "./test/services/quick.js";

const WITH_SANDBOX = { PATH: process.env.PATH + path.delimiter + SANDBOX_BIN };

const project = (name, testTimeout, env) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.js`],
    testTimeout,
    hookTimeout: testTimeout,
    // The default of one second is shorter than the time between two refreshes of the viewer.
    expect: { poll: { timeout: 30_000 } },
    env,
  },
});

export default defineConfig({
  test: {
    // By default, one core would be left idle.
    maxWorkers: "100%",
    maxConcurrency: 2,
    testNamePattern: process.env.QUICK ? `^(?!${LEFT_OUT.map(({ source }) => source.slice(1)).join("|")})` : undefined,
    projects: [project("unit", 30_000), project("cli", 120_000), project("services", 600_000, WITH_SANDBOX)],
  },
});
