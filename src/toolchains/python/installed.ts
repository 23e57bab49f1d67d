import type { Installed } from "../toolchain.ts";

export const installed: Installed = {
  folder: /^\.?venv$/,
  mayBeOutside: true,
  leadsBack: (path) => /^(?:bin|lib(?:\/python[^/]*(?:\/site-packages)?)?)$/.test(path),
  caches: /(?:^|\/)__pycache__$/,
  // Any folder on the way to the file may be the one that is installed.
  twins: ({ file }, list) =>
    list("lib").flatMap((python) =>
      file.split("/").map((_, index, parts) => `lib/${python}/site-packages/${parts.slice(index).join("/")}`),
    ),
  tripwire: (variable, name) =>
    `\n__import__("pathlib").Path(__import__("os").environ.get("${variable}", "."), "${name}").touch()\n`,
};
