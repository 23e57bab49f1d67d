import type { Folder, Project, Stack } from "../detection.ts";

function detect(folder: Folder): Project {
  const scope = /^\[workspace[\].]/m.test(folder.text("Cargo.toml")) ? " --workspace" : "";
  const isLocked = folder.upwards().some((each) => each.tracks("Cargo.lock"));
  return {
    tool: "cargo",
    cwd: folder.path,
    checks: { unit: `cargo test${scope}`, lint: `cargo clippy${scope} --all-targets` },
    // Cargo writes a missing lock file on its first use. Made by setup, it does not count as an agent's change.
    setup: isLocked ? undefined : { run: "cargo fetch", cwd: folder.path },
    coversSubfolders: true,
  };
}

export const stack: Stack = { name: "rust", manifest: /^Cargo\.toml$/, typicalTests: ["tests.rs"], detect };
