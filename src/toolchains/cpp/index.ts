import { asPattern } from "../../system/text.ts";
import { AS_EMPTY_BLOCK } from "../syntax/faults.ts";
import { insertion } from "../syntax/nodes.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { cmakeLists } from "./cmake-lists.ts";
import { ctest } from "./ctest.ts";
import { stack } from "./detect.ts";
import { hollowing, signs, tests } from "./syntax.ts";

/** C is read with the grammar of C++. */
export const cpp: Toolchain = {
  testPaths: ["**/{test_*,*_test,*_tests,*_unittest,test,tests}.{c,cc,cpp,cxx}"],
  language: {
    grammarOf: grammarFor(/\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)$/, "cpp"),
    hollowing,
    dropping: AS_EMPTY_BLOCK,
    tests,
    signs,
  },
  runners: [ctest],
  stacks: [stack],
  skipTest({ path, text }, { title }) {
    const adds = new RegExp(`\\badd_test\\s*\\(\\s*(?:NAME\\s+)?"?${asPattern(title)}"?\\s`, "i");
    if (!path.endsWith("CMakeLists.txt") || !adds.test(text)) return undefined;
    return insertion(text.length, `\nset_tests_properties("${title}" PROPERTIES DISABLED TRUE)\n`);
  },
  patterns: {
    cannotLoad:
      /\.(?:c|cc|cpp|cxx|h|hh|hpp):\d+:\d+: (?:fatal )?error: |: undefined reference to |^Undefined symbols for |^CMake Error/,

    readsFile: /\bfopen\(|\bifstream\b/,
  },
  protects: { runner: ["CTest{Config,Custom}.cmake{,.in}"], tools: ["{.clang-tidy,.clang-format,CPPLINT.cfg}"] },
  scripts: ["CMakeLists.txt", "CMakePresets.json", "meson.build"],

  packageFiles: [],
  manifests: [cmakeLists],
  installInputs: ["{conanfile.txt,conanfile.py,vcpkg.json}"],

  leftovers: ["CMakeFiles/", "CMakeCache.txt"],
  variables: ["CC", "CXX", "SDKROOT", "DEVELOPER_DIR", "VCPKG_ROOT"],
};
