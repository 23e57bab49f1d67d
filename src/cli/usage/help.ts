// What `--help` adds to commander's text, and a usage error in the form of every other error.
import { type Command, type CommanderError, Help } from "commander";
import { UserError } from "../../system/errors.ts";
import { exampleLines } from "./examples.ts";

const FIRST_STEPS = `To begin with, you need only these:
  gantry prove            prove the work in this checkout, with no agent
  gantry init             write the configuration for this repository
  gantry doctor           find what would stop a run
  gantry run <ticket>     take an issue or a file to a pull request
  gantry status           see what a run needs of you
  gantry check            judge any branch, with no agent
`;

const OVERVIEW = `
Each command's --help has examples, and gantry docs opens the manual.
Exit codes: 0 done, 1 error or failed run, 2 drift, 3 a person is needed.`;

const wordsOf = (command: Command): string[] => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

function usageError(command: Command, error: CommanderError): UserError {
  const [what = "", suggestion] = error.message.replace(/^error: /, "").split("\n");
  const help = `see: ${["gantry", ...wordsOf(command), "--help"].join(" ")}`;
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
    .addHelpText("before", command.parent ? "" : FIRST_STEPS)
    .addHelpText("after", () => {
      if (!command.parent) return OVERVIEW;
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
