import { toml } from "../manifests/formats.ts";
import { ANY, type Manifest, oneOf } from "../manifests/manifest.ts";

const CARGO_TABLES = [[], ["target", ANY]];

export const cargoToml: Manifest = {
  name: /^cargo\.toml$/,
  format: toml,
  parts: {
    runner: [
      [oneOf("test patch replace")],
      ["lib", oneOf("test doctest harness")],
      ["package", "autotests"],
      ["profile", "test"],
      ["profile", "dev", oneOf("debug-assertions overflow-checks")],
      ["workspace", "default-members"],
    ],
    tools: [["lints"], ["workspace", "lints"]],
    "test-dependency": CARGO_TABLES.map((table) => [...table, /^dev[-_]dependencies$/]),
    dependency: [...CARGO_TABLES, ["workspace"]].map((table) => [...table, oneOf("dependencies build-dependencies")]),
  },
};
