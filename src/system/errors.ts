import type { Remedy } from "./remedy.ts";

/** A problem that the user can fix. It is printed without a stack trace. */
export class UserError extends Error {
  readonly why: string | undefined;
  readonly fix: string;
  /** Where it stops a run and `fix` names the commands that let that go on: those commands. */
  readonly remedies: Remedy[] | undefined;

  constructor(what: string, details: { why?: string; fix: string; remedies?: Remedy[]; cause?: unknown }) {
    super(what, { cause: details.cause });
    this.why = details.why;
    this.fix = details.fix;
    this.remedies = details.remedies;
  }
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs a file operation for which "it is not there" is an answer. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = errorCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** For `.catch`: an error of this class gives undefined, and any other is thrown again. */
export function ignoring(kind: new (...args: never[]) => Error): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof kind) return undefined;
    throw error;
  };
}

/** What happened and why, for a place that shows the fix apart. */
export function inFull(error: UserError): string {
  return error.why ? `${error.message}: ${error.why}` : error.message;
}

/** Errors of the machine that are the user's to mend, and no bug of gantry's. */
export function asUserError(error: unknown): UserError | undefined {
  if (error instanceof UserError) return error;
  const details = { why: errorText(error), cause: error };
  switch (errorCode(error)) {
    case "ENOSPC":
    case "EDQUOT":
    case "EFBIG":
      return new UserError("the disk is full", { ...details, fix: "free some disk space" });
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return new UserError("gantry may not use a file that it needs", { ...details, fix: "correct its permissions" });
    default:
      return undefined;
  }
}
