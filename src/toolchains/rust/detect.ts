import type { Folder, Project, Stack } from "../detection.ts";

function detect(folder: Folder): Project {
  const scope = /^\[workspace[\].]/m.test(folder.text("Cargo.toml")) ? " --workspace" : "";
  const isLocked = folder.upwards().some((each) => each.tracks("Cargo.lock"));
  return {
    tool: "cargo",
    cwd: folder.path,
    checks: { unit: `cargo test${scope}` },
    suggestions: { lint: `cargo clippy${scope} --all-targets` },
    // Cargo writes a missing lock file on its first use. Made by setup, it does not count as an agent's change.
    setup: isLocked ? undefined : { run: "cargo fetch", cwd: folder.path },
    coversSubfolders: true,
  };
}

export const stack: Stack = {
  name: "rust",
  manifest: /^Cargo\.toml$/,
  typicalTests: ["tests.rs"],
  programs: /^cargo /,
  calls: {
    install: /^(?:rustup|cargo (?:install|fetch))\b/,
    // Another target needs a compiler that only CI installs.
    unit: /^cargo (?:test|nextest run)\b(?!.* (?:--target[ =]|--no-run|-Z))/,
    lint: /^cargo clippy\b(?!.* --target[ =])/,
    format: /^cargo fmt\b/,
    build: /^cargo (?:build|check)\b(?!.* (?:--target[ =]|-Z))/,
  },
  alsoNeeds: (call) => /^cargo (?:clippy|fmt|nextest)\b/.exec(call)?.[0].replace(" ", "-"),
  detect,
};
