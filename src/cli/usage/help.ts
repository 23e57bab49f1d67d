// What `--help` adds to commander's text, and a usage error in the form of every other error.
import { type Command, type CommanderError, Help } from "commander";
import { UserError } from "../../system/errors.ts";
import { exampleLines } from "./examples.ts";

/** What `--help` lists, in the order in which a newcomer meets them. */
const FIRST = "prove init doctor run status view pr answer approve revise resume verify check build".split(" ");

const EXIT_CODES = "Exit codes: 0 done, 1 error or failed run, 2 drift, 3 a person is needed.";

function shortHelp(program: Command): string {
  const commands = FIRST.flatMap((name) => program.commands.find((each) => each.name() === name) ?? []);
  return [
    "Usage: gantry <command>",
    "",
    program.description(),
    "",
    "Commands:",
    ...commands.map((each) => `  ${each.name().padEnd(9)}${each.summary() || each.description()}`),
    "",
    "gantry help --all lists every command, and each one's --help has examples.",
    `gantry docs opens the manual.\n${EXIT_CODES}\n`,
  ].join("\n");
}

/** Adds `help`, and makes the program's own help the short one. */
export function addHelp(program: Command): Command {
  const whole = program.helpInformation.bind(program);
  program.helpInformation = () => shortHelp(program);
  program
    .helpCommand(false)
    .command("help [command...]")
    .helpGroup("Set up:")
    .description("the same as --help")
    .option("--all", "list every command")
    .action((words: string[], { all }: { all?: boolean }) => {
      if (all) program.helpInformation = () => `${whole()}\n${EXIT_CODES}\n`;
      const named = words.reduce<Command | undefined>(
        (parent, word) => parent?.commands.find((each) => each.name() === word),
        program,
      );
      if (!named) throw new UserError(`there is no command ${words.join(" ")}`, { fix: "see: gantry help --all" });
      named.outputHelp();
    });
  return program;
}

const wordsOf = (command: Command): string[] => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

function usageError(command: Command, error: CommanderError): UserError {
  const [what = "", suggestion] = error.message.replace(/^error: /, "").split("\n");
  const help = `see: gantry ${command.parent ? [...wordsOf(command), "--help"].join(" ") : "help --all"}`;
  return new UserError(what, {
    why: command.parent ? `the form is ${new Help().commandUsage(command)}` : undefined,
    fix: suggestion === undefined ? help : `${suggestion.replace(/^\(D(.*)\)$/, "d$1")} Or ${help}`,
    cause: error,
  });
}

/** Call it once every command is defined. */
export function explain(command: Command): Command {
  command
    .configureHelp({ subcommandTerm: (each) => new Help().subcommandTerm(each).replace(" [options]", "") })
    .configureOutput({ outputError: () => undefined })
    .addHelpText("after", () => {
      const lines = exampleLines(wordsOf(command).join(" "));
      return lines.length === 0 ? "" : ["\nExamples:", ...lines].join("\n  ");
    })
    .exitOverride((error) => {
      const hasPrinted = error.exitCode === 0 || error.code === "commander.help";
      throw hasPrinted ? error : usageError(command, error);
    });
  command.commands.forEach(explain);
  return command;
}
