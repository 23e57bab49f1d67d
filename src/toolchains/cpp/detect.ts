import type { Stack } from "../detection.ts";

export const stack: Stack = {
  name: "cmake",
  manifest: /^CMakeLists\.txt$/,
  typicalTests: ["a_test.c"],
  detect(folder) {
    const hasTests = /\b(?:enable_testing|include) ?\( ?(?:CTest)? ?\)/i.test(folder.text("CMakeLists.txt"));
    const run = "cmake -S . -B build && cmake --build build --parallel && ctest --test-dir build";
    return { tool: "cmake", cwd: folder.path, checks: { unit: hasTests ? run : undefined }, coversSubfolders: true };
  },
};
