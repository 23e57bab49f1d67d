import { Document, isScalar, stringify, visit } from "yaml";
import * as z from "zod";
import { type ConfigInput, configSchema } from "../schema.ts";
import type { HarnessName } from "../sections/agents.ts";
import type { Container } from "./container.ts";
import type { Detection } from "./detect.ts";

export const SCHEMA_NAME = "config.schema.json";

const COMMENTS = new Map([
  [
    "forge",
    "github, gitlab, gitea or azure. With `local`, the pull request is the branch, and `gantry pr` prints its text.",
  ],
  ["agents", "Also by role: tester, developer, reviewer. Add `model` to choose one."],
  ["checks", "Shell commands that must pass before a reviewer sees a change, such as `unit: make test`."],
  ["tests", "The tester writes only here, and the developer anywhere else."],
  ["setup", "Runs in each work tree, which starts with only the committed files."],
  ["servers", "Each setup, check, proof and turn gets its own, with the data that setup left."],
  ["copy", "Ignored files that each work tree gets. Agents can read them."],
]);

/** What is not a check, as lines of a comment. */
function remarksOn({ suggestions, leftOut }: Detection): string[] {
  const suggested = stringify(suggestions, { lineWidth: 0 }).trimEnd().split("\n");
  const section = (heading: string, lines: string[]): string[] => [heading, ...lines.map((line) => `  ${line}`)];
  return [
    ...(leftOut.length > 0
      ? section(
          "Your CI also runs these. Add those that can run here:",
          leftOut.map(({ text }) => text),
        )
      : []),
    ...(Object.keys(suggestions).length > 0
      ? section("Your project is not known to run these. Add those that you want:", suggested)
      : []),
  ];
}

function remarkOnContainer(container: Container): string {
  const lines = [
    "For a database in Docker for each copy, put these under `worktree`, and point the tests at 127.0.0.1:$PORT.",
    "`reset` starts an empty one, so leave it out if setup migrates or seeds.",
    stringify(container, { lineWidth: 0 }).trimEnd().replace(/^/gm, "  "),
  ];
  return lines.join("\n").replace(/^/gm, " ");
}

export function configText(
  detection: Detection,
  harness: HarnessName = "claude",
  found: Partial<ConfigInput> = {},
): string {
  const { checks, tests, setup, servers, copy, container } = detection;
  const config: ConfigInput = {
    version: 1,
    ...found,
    forge: { type: "local", ...found.forge },
    agents: { default: { harness }, ...found.agents },
    checks,
    paths: tests.length > 0 ? { tests, ...found.paths } : found.paths,
    worktree:
      (setup ?? servers) !== undefined || copy.length > 0
        ? { setup, servers, copy: copy.length > 0 ? copy : undefined }
        : undefined,
  };
  const document = new Document(config);
  if (container) document.comment = remarkOnContainer(container);
  document.commentBefore = ` yaml-language-server: $schema=${SCHEMA_NAME}`;
  visit(document, {
    Pair(_index, { key }, ancestors) {
      if (!isScalar(key)) return;
      const comment = COMMENTS.get(String(key.value));
      const more = key.value === "checks" ? remarksOn(detection) : [];
      if (comment !== undefined) key.commentBefore = [comment, ...more].join("\n").replace(/^/gm, " ");
      // The ancestors of a top-level key are the document and its map.
      key.spaceBefore = ancestors.length === 2 && key.value !== "version";
    },
  });
  return document.toString({ lineWidth: 0 });
}

export function schemaText(): string {
  // A strict validator refuses a whole schema for one format that it has not been taught.
  const override = ({ jsonSchema }: { jsonSchema: { format?: string } }): void => {
    delete jsonSchema.format;
  };
  return `${JSON.stringify(z.toJSONSchema(configSchema, { io: "input", target: "draft-7", override }), null, 2)}\n`;
}
