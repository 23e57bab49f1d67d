// Tab completion. Each shell's script is small and asks `gantry complete`, so it never goes stale.
import fs from "node:fs";
import path from "node:path";
import { Option, type Argument, type Command } from "commander";
import { asUserError } from "../../system/errors.ts";
import { EXIT, type World } from "../world.ts";
import { placeOf, type Place } from "./place.ts";
import { SOURCES } from "./values.ts";

/** The one line that tells a script to let its shell complete a path. */
const FILES = ":files";
const TAKES_A_PATH = /^(?:files?|path|tickets?|plan)$/;
/** Git allows `$` and `;` in a branch's name, and bash would put them on the command line unquoted. */
const PLAIN_WORD = /^[\p{L}\p{M}\p{N}_./@+-]+$/u;

type Candidate = [word: string, description?: string];

export function completion({ assets, terminal }: World, shell: string): Promise<number> {
  terminal.out(fs.readFileSync(path.join(assets, "completion", `gantry.${shell}`), "utf8").trimEnd());
  return Promise.resolve(EXIT.done);
}

async function valuesOf(world: World, wants: Argument | Option, given: string[]): Promise<readonly string[]> {
  try {
    return wants.argChoices ?? (await SOURCES[wants.name()]?.(world, given)) ?? [];
  } catch (error) {
    // Outside a repository, or for a run that does not exist, there is just nothing to offer.
    if (asUserError(error)) return [];
    throw error;
  }
}

async function candidatesAt(world: World, { command, wants, given }: Place): Promise<Candidate[] | typeof FILES> {
  const help = command.createHelp();
  if (wants === undefined) return [];
  if (wants === "command") return help.visibleCommands(command).map((each) => [each.name(), each.description()]);
  if (wants === "option") return help.visibleOptions(command).map((each) => [each.long ?? "", each.description]);
  const placeholder = wants instanceof Option ? (/<(.+)>/.exec(wants.flags)?.[1] ?? "") : wants.name();
  return TAKES_A_PATH.test(placeholder) ? FILES : (await valuesOf(world, wants, given)).map((value) => [value]);
}

/** `words` follow `gantry`, up to the one at the cursor. Prints a line for each candidate: a word, a tab, its help. */
export async function complete(world: World, program: Command, words: readonly string[]): Promise<number> {
  const word = words.at(-1) ?? "";
  const place = placeOf(program, words.slice(0, -1), word);
  const candidates = await candidatesAt(world, place);
  if (candidates === FILES) world.terminal.out(FILES);
  else {
    for (const [value, description] of candidates) {
      if (PLAIN_WORD.test(value) && (place.prefix + value).startsWith(word))
        world.terminal.out(place.prefix + value, description ? `\t${description}` : "");
    }
  }
  return EXIT.done;
}
