import fs from "node:fs";
import { expect, test } from "vitest";
import { programOf } from "../../src/cli/commands.ts";
import { EXAMPLES } from "../../src/cli/usage/examples.ts";

function commandsOf(parent, prefix = "") {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => visible.includes(command))
    .flatMap((command) => [[prefix + command.name(), command], ...commandsOf(command, `${command.name()} `)]);
}

/** The command that a shell line reaches. The parser throws for an option or an argument that it does not take. */
function reachedBy(line) {
  const program = programOf("0.0.0", () => undefined);
  let reached;
  for (const [name, command] of commandsOf(program))
    if (command.commands.length === 0) command.action(() => void (reached = name));
  const typed = /gantry ((?:"[^"]*"|[^|)])*)/.exec(line)[1];
  const words = typed.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
  program.parse(words, { from: "user" });
  return reached;
}

const commands = commandsOf(programOf("0.0.0", () => undefined));

test("every command's help shows examples, and every example belongs to a command", () => {
  const helpOf = (command) => {
    let text = "";
    command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
    return text;
  };
  const without = commands.filter(([, command]) => !/\nExamples:\n {2}.*gantry /.test(helpOf(command)));
  expect(without.map(([name]) => name)).toEqual([]);
  expect(Object.keys(EXAMPLES).sort()).toEqual(commands.map(([name]) => name).sort());
});

test("every example parses, and calls the command that it is shown for", () => {
  for (const [name, examples] of Object.entries(EXAMPLES))
    for (const line of Object.keys(examples)) expect(`${reachedBy(line)} `, line).toMatch(new RegExp(`^${name} `));
  expect(() => reachedBy("gantry run --no-such-option")).toThrow("unknown option");
});

test("the manual's page of commands names every one", () => {
  const page = fs.readFileSync(new URL("../../docs/commands.md", import.meta.url), "utf8");
  expect(commands.map(([name]) => name).filter((name) => !new RegExp(`\`${name}[\` ]`).test(page))).toEqual([]);
});
