import type { Stack } from "../detection.ts";

export const stack: Stack = {
  name: "ruby",
  manifest: /^Gemfile$|\.gemspec$|^\.rspec$/,
  looseTests: /_(?:spec|test)\.rb$|^test_.*\.rb$/,
  typicalTests: ["a_spec.rb", "spec/a.rb"],
  programs: /^(?:bundle|ruby|rake|rspec|rubocop|standardrb|bin\/\w+)(?: |$)/,
  calls: {
    install: /^(?:gem (?:install|update)|bundle(?:$| (?:install|config|check)))/,
    unit: /^(?:rspec|rails test|rake(?: compile)? (?:test|spec))(?: |$)|^rake$/,
    lint: /^(?:rubocop|standardrb|rake (?:rubocop|standard))(?: |$)(?!.*(?:-[aA]\b|--auto))/,
  },
  detect(folder) {
    const bundled = folder.has("Gemfile") ? "bundle exec " : "";
    const has = (pattern: RegExp): boolean => folder.files().some((file) => pattern.test(file));
    const everyTest = `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].each { |file| require "./#{file}" }'`;
    const minitest = /TestTask|task[ (]+:?["']?test\b/.test(folder.text("Rakefile")) ? "rake test" : everyTest;
    const runner = has(/^spec\/.*_spec\.rb$/) && !/TestTask/.test(folder.text("Rakefile")) ? "rspec" : minitest;
    const isRails = folder.has("bin/rails") && runner !== "rspec";
    return {
      tool: bundled ? "bundler" : "ruby",
      cwd: folder.path,
      checks: {
        unit: isRails ? "bin/rails test" : has(/^(?:spec|test)\/.*\.rb$/) ? bundled + runner : undefined,
      },
      suggestions: {
        lint: folder.has(".rubocop.yml") ? `${bundled}rubocop` : undefined,
      },
      setup: bundled ? { run: "bundle check || bundle install", cwd: folder.path } : undefined,
      coversSubfolders: false,
    };
  },
};
