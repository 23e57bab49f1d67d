// The real test runners and tools of this area. What the machine has is used; the rest comes from conda-forge.
import { execFileSync, spawnSync } from "node:child_process";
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
  { conda: "cargo-nextest", programs: ["cargo-nextest"] },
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

export const JS_RUNNERS = path.join(TOOLS_FOLDER, "runners/node_modules");

/** Installs npm packages into `folder`, unless it is there. `finish` gets the folder before it takes that name. */
function npmInstall(folder, packages, finish = () => undefined) {
  if (fs.existsSync(folder)) return;
  console.error(`Installing ${packages.join(", ")} into .services/`);
  const draft = fs.mkdtempSync(`${folder}.partial-`);
  fs.writeFileSync(path.join(draft, "package.json"), "{}");
  execFileSync("npm", ["install", "--no-audit", "--no-fund", `--prefix=${draft}`, ...packages], {
    cwd: draft,
    stdio: ["ignore", 2, 2],
  });
  finish(draft);
  fs.renameSync(draft, folder);
}

function installJsRunners() {
  const bunPackage = `@oven/bun-linux-${process.arch === "x64" ? "x64-baseline" : "aarch64"}@1`;
  npmInstall(path.dirname(JS_RUNNERS), ["jest@30", "mocha@11", "ava@6", "tape@5", bunPackage], (draft) => {
    const [bun] = fs.readdirSync(path.join(draft, "node_modules/@oven"));
    fs.symlinkSync(`../@oven/${bun}/bin/bun`, path.join(draft, "node_modules/.bin/bun"));
  });
  // Some tests run as another user.
  fs.chmodSync(path.dirname(JS_RUNNERS), 0o755);
}

/** Programs that only some tests have on their PATH, by the folder that holds them. */
export const BIN = {
  yarn: path.join(TOOLS_FOLDER, "yarn-1/node_modules/.bin"),
  berry: path.join(TOOLS_FOLDER, "yarn-berry/node_modules/.bin"),
  bun: path.join(JS_RUNNERS, ".bin"),
  uv: path.join(TOOLS_FOLDER, "uv/bin"),
  mise: path.join(TOOLS_FOLDER, "mise/bin"),
  reruns: path.join(TOOLS_FOLDER, "pytest-rerunfailures/bin"),
};

export const gradleFolder = () => path.join(TOOLS_FOLDER, "gradle/bin");

function installSlowTools() {
  condaInstall(path.dirname(gradleFolder()), "gradle");
  condaInstall(path.dirname(BIN.uv), "uv");
  condaInstall(path.dirname(BIN.mise), "mise");
  condaInstall(path.dirname(BIN.reruns), "pytest", "pytest-rerunfailures");
  const open = (draft) => fs.chmodSync(draft, 0o755);
  npmInstall(path.join(BIN.yarn, "../.."), ["yarn@1"], open);
  npmInstall(path.join(BIN.berry, "../.."), ["@yarnpkg/cli-dist@4"], open);
}

export function install() {
  aptInstall(...DEBIAN);
  fs.mkdirSync(bin, { recursive: true });
  installJsRunners();
  if (!process.env.QUICK) installSlowTools();
  for (const tool of TOOLS) {
    const source = onMachine(tool) ?? condaInstall(path.join(TOOLS_FOLDER, tool.conda), tool.conda);
    // Only these programs go on the PATH: pnpm's environment holds a node of its own. A link would lose Python's venv.
    for (const name of tool.programs) {
      const launcher = `#!/bin/sh\nexec ${quote(path.join(source, name))} "$@"\n`;
      fs.writeFileSync(path.join(bin, name), launcher, { mode: 0o755 });
    }
  }
}
