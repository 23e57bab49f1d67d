import { byLines } from "../manifests/formats.ts";
import { gains, type Manifest } from "../manifests/manifest.ts";
import { declaredAs } from "../syntax/exports.ts";
import { childrenOf } from "../syntax/nodes.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { minitest } from "./minitest.ts";
import { rspec } from "./rspec.ts";
import { sandbox } from "./sandbox.ts";
import { selectors } from "./selectors.ts";
import { dropping, hollowing, signs, tests } from "./syntax.ts";

const gemfile: Manifest = {
  name: /^gemfile$/,
  format: byLines(
    (line, heading) =>
      line === "end" ||
      (/\bgroups?\b.*:(?:test|development)\b/.test(`${heading} ${line}`) && /^(?:gem|group) [^;]*$/.test(line)),
  ),
  parts: { "test-dependency": [["tests"]] },
};

const RUNNER_ELSEWHERE = /\bgem ["'](?:rspec|minitest)(?:-(?:core|expectations))?["'].*\b(?:path|git|github)\b/g;

/** A method is public until a `private` before it, or around it. */
const exportsOf = declaredAs(
  ["class", "module", "method", "singleton_method"],
  (node) =>
    node.type !== "method" ||
    (node.parent?.type !== "argument_list" &&
      !childrenOf(node.parent).some(({ text, endIndex }) => endIndex < node.startIndex && text === "private")),
);

export const ruby: Toolchain = {
  testPaths: ["**/spec/**/*.rb", "**/*_{spec,test}.rb"],
  language: { grammarOf: grammarFor(/\.rb$/, "ruby"), hollowing, dropping, tests, signs, exportsOf },
  runners: [rspec, minitest],
  selectors,
  stacks: [stack],
  patterns: {
    missingModule: /cannot load such file -- /,
    cannotLoad: /\.rb:\d+: syntax error|uninitialized constant .* \(NameError\)$/,
    missingCommand: /^bundler: command not found|^Don't know how to build task|\(Bundler::GemNotFound\)$/,
    missingName: /\bNoMethodError\b|undefined (?:local variable or )?method|uninitialized constant|does not implement/,
    readsFile: /\b(?:File|IO)\.(?:read|exist\?)/,
    readsFunction: /\bsource_location\b/,
    asksForName: /respond_to\b|method_defined\?/,
    actsOnOthers: /^(?:RSpec\.configure|at_exit|Minitest\.after_run)\b/,
    runsScripts: /\brake\b/,
  },
  protects: {
    runner: ["{.rspec,.rspec-local,.simplecov}"],
    tools: ["{.rubocop.yml,.rubocop_todo.yml,.standard.yml,.reek.yml}"],
    packages: [".bundle/config"],
    // Minitest loads every such plugin that is on the load path.
    shadow: ["/lib/{rspec,minitest}.rb", "/lib/minitest/{autorun,*_plugin}.rb", "/lib/rspec/{core,expectations}.rb"],
  },
  loadedUnasked: ["{spec,rails,test}_helper.rb", "test/helper.rb", "{spec,test}/support"],
  scripts: ["Rakefile"],

  packageFiles: ["Gemfile"],
  manifests: [gemfile],
  relock: { "Gemfile.lock": "bundle lock" },
  locks: ["Gemfile.lock"],
  installInputs: ["*.gemspec"],
  redirectedRunner: (change) => (gains(change, RUNNER_ELSEWHERE) ? "runner" : undefined),

  leftovers: [".rspec_status"],
  variables: ["GEM_HOME", "GEM_PATH", "RBENV_ROOT", "RBENV_VERSION"],
  registryVariables: [/^BUNDLE_MIRROR__\w+$/],
  sandbox,
};
