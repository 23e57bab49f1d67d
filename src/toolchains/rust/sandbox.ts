import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import { toml } from "../manifests/formats.ts";
import type { SandboxNeeds } from "../sandbox.ts";
import { keeping } from "../settings.ts";

const cargo = keeping(
  toml,
  `source/*/(replace-with|registry|local-registry|directory|git|branch|tag|rev) registries/*/(index|protocol) registry/default
  net/(retry|offline|git-fetch-with-cli) http/(proxy|cainfo|timeout|multiplexing|check-revoke)
  build/(jobs|target|target-dir|incremental|rustflags|rustc-wrapper) target/*/(linker|rustflags)
  profile/*/(opt-level|debug|split-debuginfo|incremental|lto|codegen-units)`,
);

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
  settings: (env) => inCargo(env, "config.toml", "config").map((file) => ({ path: file, harmless: cargo })),
  loginFiles: (env) => inCargo(env, "credentials.toml", "credentials"),
  loginVariables: /^CARGO_REGISTRIES_\w+_TOKEN$/,
};
