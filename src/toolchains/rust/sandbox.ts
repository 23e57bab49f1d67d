import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import type { SandboxNeeds } from "../sandbox.ts";

const inCargo = (env: Env, ...names: string[]): string[] =>
  names.map((name) => path.join(env.CARGO_HOME ?? inHome(env, ".cargo"), name));

export const sandbox: SandboxNeeds = {
  usedBy: /\bCargo\.toml$|\bcargo\s/m,
  hosts: ["index.crates.io", "static.crates.io", "static.rust-lang.org"],
  registries: /\b(?:index|registry)\s*=.*/g,
  projectFiles: /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
  places: (env) => [
    { path: env.CARGO_HOME ?? inHome(env, ".cargo"), use: "cache", variable: "CARGO_HOME" },
    ...placesFor("seed", inCargo(env, "registry", "git")),
    ...placesFor("read", inCargo(env, "bin")),
    // rustup installs the version that a project's rust-toolchain.toml asks for.
    { path: env.RUSTUP_HOME ?? inHome(env, ".rustup"), use: "layer" },
  ],
  settings: (env) => inCargo(env, "config.toml", "config").map((file) => ({ path: file })),
  loginFiles: (env) => inCargo(env, "credentials.toml", "credentials"),
  loginVariables: /^CARGO_REGISTRIES_\w+_TOKEN$/,
};
