import * as z from "zod";
import type { Stack } from "../detection.ts";

const packages = z.record(z.string(), z.unknown()).catch({});

const composerSchema = z
  .object({ require: packages, "require-dev": packages })
  .catch({ require: {}, "require-dev": {} });

export const stack: Stack = {
  name: "php",
  manifest: /^(?:composer\.json|phpunit(?:\.dist)?\.xml(?:\.dist)?)$/,
  looseTests: /Test\.php$/,
  typicalTests: [],
  programs: /^(?:php |composer |(?:\.\/)?vendor\/bin\/|phpunit\b)/,
  calls: {
    install: /^composer (?:install|update|require|config|validate)\b/,
    unit: /^(?:phpunit|pest)(?: |$)|^composer (?:run(?:-script)? )?tests?$/,
    lint: /^phpcs(?: |$)|^composer (?:run(?:-script)? )?(?:lint|phpcs)$/,
    types: /^(?:phpstan|psalm)(?: |$)|^composer (?:run(?:-script)? )?(?:phpstan|psalm)$/,
  },
  detect(folder) {
    const composer = composerSchema.parse(folder.data("composer.json", JSON.parse));
    const has = (name: string): boolean => name in composer.require || name in composer["require-dev"];
    const isConfigured = (tool: string): boolean =>
      folder.files().some((file) => new RegExp(`^\\.?${tool}\\.`).test(file));
    const runner = has("pestphp/pest") ? "vendor/bin/pest" : has("phpunit/phpunit") ? "vendor/bin/phpunit" : "phpunit";
    const hasTests = folder.files().some((file) => file.endsWith("Test.php"));
    return {
      tool: folder.has("composer.json") ? "composer" : "php",
      cwd: folder.path,
      checks: {
        unit: isConfigured("phpunit") ? runner : hasTests ? `${runner} tests` : undefined,
      },
      suggestions: {
        lint: has("squizlabs/php_codesniffer") && isConfigured("phpcs") ? "vendor/bin/phpcs" : undefined,
        types:
          has("phpstan/phpstan") && isConfigured("phpstan") ? "vendor/bin/phpstan analyse --no-progress" : undefined,
      },
      setup: folder.has("composer.json") ? { run: "composer install --no-interaction", cwd: folder.path } : undefined,
      coversSubfolders: false,
    };
  },
};
