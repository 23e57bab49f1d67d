// A stand-in for macOS's sandbox, made of the real bubblewrap and loaded into the built gantry with `--require`. gantry
// gives it the rules and variables that it would give a Mac. It shows nothing about the profile that a Mac gets.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");

const BUNDLE = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"].find(fs.existsSync);
const systemFolder = (name) => path.join(process.env.HOME, "../var-folders", name);

// Where these programs' builds for macOS turn, unless they are told otherwise.
const HABITS = `export CLAUDE_CODE_TMPDIR="\${CLAUDE_CODE_TMPDIR:-/tmp}" COPILOT_CACHE_HOME="$HOME/Library/Caches/copilot"
exec "$@"`;

function likeMacos(bubblewrap) {
  const [temporary, cache] = ["T", "C"].map(systemFolder);
  for (const folder of [temporary, cache]) fs.mkdirSync(folder, { recursive: true });
  return {
    ...bubblewrap,
    name: "a stand-in for sandbox-exec",
    hasNamespaces: false,
    systemFolders: { temporary, cache, variable: "DIRHELPER_USER_DIR_SUFFIX" },
    canLayer: async () => false,
    confine(argv, { rules }) {
      if (rules.some(({ standIn }) => standIn)) throw new Error("macOS cannot show one path in place of another");
      const isHidden = ({ access }) => access === "none" || access === "scratch";
      const outerOf = (rule) => rules.findLast((each) => rule.path.startsWith(`${each.path}/`));
      // No hidden folder takes writes, and a hidden file in one looks absent.
      const closed = rules
        .filter((rule) => !(isHidden(rule) && isHidden(outerOf(rule) ?? {})))
        .filter((rule) => !rule.path.startsWith("/etc/ssl/"))
        .map((rule) => (isHidden(rule) ? { path: rule.path, access: "none" } : rule));
      const certificates = [
        { path: "/etc/ssl", access: "none" },
        { path: "/etc/ssl/certs", access: "read" },
        { path: "/etc/ssl/cert.pem", access: "none", standIn: BUNDLE },
      ];
      // With no `network`, the loopback is shared.
      return bubblewrap.confine(["/bin/sh", "-c", HABITS, "sh", ...argv], { rules: [...certificates, ...closed] });
    },
  };
}

const load = Module._load;
Module._load = (...args) => {
  const loaded = load(...args);
  if (!loaded || !Object.hasOwn(loaded, "findBubblewrap")) return loaded;
  return { findBubblewrap: async (env) => likeMacos(await loaded.findBubblewrap(env)) };
};
