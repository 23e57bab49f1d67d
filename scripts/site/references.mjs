// The command and configuration references, as Markdown, from the definitions that the program itself uses.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import * as z from "zod";

/** Node 20 cannot import TypeScript. What a command loads only when it is called is left out. */
async function definitions(root) {
  const file = path.join(root, `node_modules/.cache/gantry-definitions-${process.pid}.mjs`);
  const entry = path.join(root, "scripts/site/definitions.mjs");
  const resolveId = (id, _, { kind }) =>
    kind === "dynamic-import" || /^[\w@]/.test(id) ? { id, external: true } : null;
  await build({
    cwd: root,
    input: entry,
    platform: "node",
    plugins: [{ name: "shallow", resolveId }],
    output: { file },
  });
  return import(pathToFileURL(file).href).finally(() => fs.rmSync(file));
}

// Outside backticks, a description's `<run>` or `*` is just that.
const plain = (text = "") =>
  text
    .split(/(`[^`]*`)/)
    .map((piece, at) => (at % 2 ? piece : piece.replace(/[<*_[\\]/g, "\\$&")))
    .join("");
const table = (head, rows) =>
  rows.length === 0
    ? ""
    : [head, head.map(() => "---"), ...rows]
        .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`)
        .join("\n");

function commandSections(parent, prefix, exampleLines) {
  const help = parent.createHelp();
  return help
    .visibleCommands(parent)
    .filter((command) => command.name() !== "help")
    .flatMap((command) => {
      const name = `${prefix} ${command.name()}`;
      const rows = [
        ...help.visibleArguments(command).map((each) => [`\`${each.name()}\``, plain(help.argumentDescription(each))]),
        ...command.options
          .filter(({ hidden }) => !hidden)
          .map((each) => [`\`${each.flags}\``, plain(help.optionDescription(each))]),
      ];
      const does = plain(command.description()).replace(/^./, (letter) => letter.toUpperCase());
      return [
        `## ${name}`,
        `${does}.`,
        `\`\`\`\n${help.commandUsage(command)}\n\`\`\``,
        table(["Option", "Meaning"], rows),
        ["```sh", ...exampleLines(name.replace("gantry ", "")), "```"].join("\n"),
        ...commandSections(command, name, exampleLines),
      ];
    });
}

function typeOf(schema) {
  if (schema.enum ?? schema.const) return (schema.enum ?? [schema.const]).map((value) => `\`${value}\``).join(", ");
  if (schema.anyOf ?? schema.oneOf) return [...new Set((schema.anyOf ?? schema.oneOf).map(typeOf))].join(" or ");
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? {})}`;
  return schema.type === "object" ? "map" : String(schema.type ?? "any");
}

/** `seen` has the key at which each shape was first spelled out, as every role has the same. */
function keyRows(key, schema, seen) {
  const isSection = schema.type === "object" && JSON.stringify(schema.default) === "{}";
  const fallback = schema.default === undefined || isSection ? "" : `\`${JSON.stringify(schema.default)}\``;
  const shape = schema.properties && JSON.stringify(schema.properties);
  const row = (more = "") => [`\`${key}\``, typeOf(schema), fallback, plain(schema.description) + more];
  if (seen.has(shape)) return [row(` Its keys are those of \`${seen.get(shape)}\`.`)];
  if (shape) seen.set(shape, key);
  const inner = (each, at) =>
    typeof each !== "object"
      ? []
      : [
          ...Object.entries(each.properties ?? {}).flatMap(([name, child]) => keyRows(`${at}.${name}`, child, seen)),
          ...inner(each.additionalProperties, `${at}.<name>`),
          ...inner(each.items, `${at}[]`),
          ...(each.anyOf ?? each.oneOf ?? []).flatMap((option) => inner(option, at)),
        ];
  return [row(), ...inner(schema, key)];
}

export async function referencesOf(root, version) {
  const { programOf, configSchema, exampleLines } = await definitions(root);
  const seen = new Map();
  const keys = Object.entries(z.toJSONSchema(configSchema, { io: "input" }).properties).flatMap(([key, schema]) => [
    `## ${key}`,
    table(["Key", "Type", "Default", "Meaning"], keyRows(key, schema, seen)),
  ]);
  const commands = commandSections(
    programOf(version, () => undefined),
    "gantry",
    exampleLines,
  );
  return new Map([
    [
      "command-reference",
      ["# Command reference", "Every command and option, as `gantry --help` has them.", ...commands].join("\n\n"),
    ],
    [
      "configuration-reference",
      ["# Configuration reference", "Every key of `.gantry/config.yaml`, from its schema.", ...keys].join("\n\n"),
    ],
  ]);
}
