import { json } from "../manifests/formats.ts";
import { type Manifest, oneOf } from "../manifests/manifest.ts";
import { byPath } from "../selector.ts";
import { declaredAs, hasModifier, TYPES_AND_METHODS } from "../syntax/exports.ts";
import { droppedAs } from "../syntax/faults.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { phpunit } from "./phpunit.ts";
import { sandbox } from "./sandbox.ts";
import { hollowing, signs, tests } from "./syntax.ts";

const RUNNER = /^(?:phpunit\/phpunit|pestphp\/pest)$/;

const composerJson: Manifest = {
  name: /^composer\.json$/,
  format: json,
  parts: {
    runner: [[oneOf("scripts replace")], [oneOf("require require-dev"), RUNNER], ["autoload-dev", "files"]],
    "test-dependency": [[oneOf("require-dev autoload-dev")]],
    dependency: [[oneOf("require repositories")]],
  },
  // To install a runner that the project lacks is to add a dependency. To replace one is not.
  partOfNew: ([table]) => (table === "require-dev" ? "test-dependency" : undefined),
  whenNew: "copy",
};

export const php: Toolchain = {
  testPaths: ["**/Tests/**"],
  language: {
    grammarOf: grammarFor(/\.php$/, "php"),
    hollowing,
    dropping: droppedAs(() => "{}", true),
    tests,
    signs,
    exportsOf: declaredAs([...TYPES_AND_METHODS, "function_definition"], hasModifier(/^(?![^]*\bprivate\b)/)),
  },
  runners: [phpunit],
  selectors: [
    {
      program: /^(?:phpunit(?:\.phar)?|pest)(?= |$)/,
      files: /\.php$/,
      narrow: byPath(/^(?:-c|--(?:configuration|bootstrap|coverage-\w+))$/),
    },
  ],
  stacks: [stack],
  patterns: {
    missingModule: /Failed opening required |\b(?:Class|Interface|Trait) "[^"]+" not found/,
    cannotLoad: /^(?:PHP )?(?:Parse|Fatal) error: +(?!Uncaught)/,
    missingCommand: /^Could not open input file: vendor\/bin|Command "[^"]+" is not defined/,
    missingName: /Call to undefined (?:function|method)|Undefined constant/,
    readsFile: /\bfile_(?:get_contents|exists)\(/,
    asksForName: /\b(?:function|method|class)_exists\(|\bis_callable\(/,
    runsScripts: /\bcomposer\b/,
  },
  protects: {
    runner: ["phpunit{,.dist}.xml{,.dist}"],
    tools: ["{,.}phpcs.xml{,.dist}", "phpstan*.neon{,.dist}", "psalm*.xml{,.dist}", ".php-cs-fixer{,.dist}.php"],
    shadow: ["vendor/{phpunit,composer,bin,autoload.php}"],
  },
  loadedUnasked: ["{bootstrap,Pest,TestCase}.php"],

  packageFiles: ["composer.json"],
  manifests: [composerJson],
  locks: ["composer.lock"],

  leftovers: [".phpunit.result.cache", ".phpunit.cache/", ".php-cs-fixer.cache"],
  variables: ["COMPOSER_HOME"],
  sandbox,
};
