import { posix } from "node:path";
import { shellWord } from "../../system/text.ts";
import type { Stack } from "../detection.ts";

export const stack: Stack = {
  name: "bats",
  manifest: /^\.batsrc$/,
  looseTests: /\.bats$/,
  typicalTests: ["a.bats"],
  detect(folder) {
    // Folders such as test/libs hold the submodules of bats itself.
    const homes = folder
      .files()
      .filter((file) => /^(?:[^/]+\/)?[^/]+\.bats$/.test(file))
      .map((file) => posix.dirname(file));
    const unit = homes.length > 0 ? `bats ${[...new Set(homes)].map(shellWord).join(" ")}` : undefined;
    return { tool: "bats", cwd: folder.path, checks: { unit }, coversSubfolders: true };
  },
};
