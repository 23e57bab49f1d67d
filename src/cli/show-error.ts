import { asUserError, errorText } from "../system/errors.ts";
import type { Terminal } from "./terminal.ts";

const hanging = (text: string): string => text.replaceAll("\n", "\n       ");

interface Shown {
  message: string;
  cause: string | null;
  fix: string;
}

/** What happened, why, and what to type. A stack trace is only for gantry's own bugs. */
export function explain(error: unknown): Shown {
  const known = asUserError(error);
  if (known) return { message: known.message, cause: known.why ?? null, fix: known.fix };
  return {
    message: `a bug in gantry: ${errorText(error)}`,
    cause: (error instanceof Error && error.stack) || null,
    fix: "please report it; a run that was at work goes on with gantry resume",
  };
}

/** All that follows the word `error:`. */
export const errorLines = ({ message, cause, fix }: Shown): string =>
  ` ${hanging(message)}\n${cause ? `cause: ${hanging(cause)}\n` : ""}fix:   ${hanging(fix)}`;

export function showError(terminal: Terminal, error: unknown): Shown {
  const shown = explain(error);
  terminal.note(["red", "error:"], errorLines(shown));
  return shown;
}
