// The real test runners and tools of this area. What the machine has is used; the rest comes from conda-forge.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { quote } from "../../kit/script.js";
import { aptInstall } from "../apt.mjs";
import { condaInstall } from "../conda.mjs";

export const TOOLS_FOLDER = fileURLToPath(new URL("../../../.services/proofs", import.meta.url));
const bin = path.join(TOOLS_FOLDER, "bin");

/** For the `env` of a scratch project. With its empty HOME, Go would compile its standard library for every test. */
export const TOOLS_ENV = {
  PATH: bin + path.delimiter + process.env.PATH,
  GOCACHE: path.join(TOOLS_FOLDER, "go-cache"),
};

/** `locate` prints the folder of the real programs, since shims such as rustup's do not work without HOME. */
const TOOLS = [
  // The machine's own would load whatever plugins are installed beside it.
  { conda: "pytest", programs: ["python3", "pytest"] },
  { conda: "go-nocgo", programs: ["go"], locate: 'echo "$(go env GOROOT)/bin"' },
  { conda: "rust", programs: ["cargo", "rustc", "rustdoc"], locate: 'echo "$(rustc --print sysroot)/bin"' },
  { conda: "git-lfs", programs: ["git-lfs"], locate: 'dirname "$(command -v git-lfs)"' },
  // One on the PATH may be Corepack's, which downloads pnpm anew for each HOME.
  { conda: "pnpm", programs: ["pnpm"] },
];

function onMachine({ locate, programs }) {
  if (locate === undefined) return undefined;
  const { stdout, stderr, status } = spawnSync("sh", ["-c", locate], { encoding: "utf8" });
  const found = stdout.trim();
  const isWhole = path.isAbsolute(found) && programs.every((name) => fs.existsSync(path.join(found, name)));
  return status === 0 && stderr === "" && isWhole && found !== bin ? found : undefined;
}

const DEBIAN = [
  ...["ruby", "ruby-rspec", "ruby-minitest", "rake", "phpunit", "bats", "cmake", "make", "gcc", "libc6-dev"],
  // Maven runs offline on Debian's own repository of libraries.
  ...["maven", "default-jdk-headless", "junit4", "libsurefire-java"],
  ...["libmaven-compiler-plugin-java", "libmaven-resources-plugin-java"],
];

export function install() {
  aptInstall(...DEBIAN);
  fs.mkdirSync(bin, { recursive: true });
  for (const tool of TOOLS) {
    const source = onMachine(tool) ?? condaInstall(path.join(TOOLS_FOLDER, tool.conda), tool.conda);
    // Only these programs go on the PATH: pnpm's environment holds a node of its own. A link would lose Python's venv.
    for (const name of tool.programs) {
      const launcher = `#!/bin/sh\nexec ${quote(path.join(source, name))} "$@"\n`;
      fs.writeFileSync(path.join(bin, name), launcher, { mode: 0o755 });
    }
  }
}
