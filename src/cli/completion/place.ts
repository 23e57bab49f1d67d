// Where a half-typed command line stands in the parser's own definitions.
import type { Argument, Command, Option } from "commander";

export interface Place {
  command: Command;
  /** Its arguments so far. */
  given: string[];
  /** What the word at the cursor is for. Undefined past the last argument. */
  wants: "command" | "option" | Argument | Option | undefined;
  /** What stands before the value in that word, as in `--profile=`. */
  prefix: string;
}

const optionOf = (command: Command, flag: string): Option | undefined =>
  command.options.find(({ short, long, required }) => required && (flag === long || flag === short));

export function placeOf(program: Command, before: readonly string[], word: string): Place {
  let command = program;
  let pending: Option | undefined;
  let takesOptions = true;
  const given: string[] = [];
  for (const each of before) {
    const inner = command.commands.find((candidate) => candidate.name() === each);
    if (pending) pending = undefined;
    else if (takesOptions && each === "--") takesOptions = false;
    else if (takesOptions && each.startsWith("-")) pending = optionOf(command, each);
    else if (inner && given.length === 0) command = inner;
    else if (each !== "help" || command.commands.length === 0) given.push(each);
  }

  const place = { command, given, prefix: "" };
  if (pending) return { ...place, wants: pending };
  if (takesOptions && word.startsWith("-")) {
    const flag = /^(--[^=]+)=/.exec(word)?.[1];
    if (flag === undefined) return { ...place, wants: "option" };
    return { ...place, wants: optionOf(command, flag), prefix: `${flag}=` };
  }
  if (command.commands.length > 0) return { ...place, wants: given.length === 0 ? "command" : undefined };
  const all = command.registeredArguments;
  return { ...place, wants: all[given.length] ?? all.find(({ variadic }) => variadic) };
}
