import pRetry from "p-retry";
import { inFull, UserError } from "./errors.ts";

/** A failure that waiting may mend. */
export class Unreachable extends UserError {}

export interface Waiting {
  /** In milliseconds. */
  patience: number;
  signal?: AbortSignal;
  notice?: (text: string) => void;
}

/** Tries again for as long as the other side is unreachable, up to `patience`. */
export function patiently<T>(attempt: () => Promise<T>, { patience, signal, notice }: Waiting): Promise<T> {
  return pRetry(attempt, {
    retries: Infinity,
    maxRetryTime: patience,
    minTimeout: 200,
    maxTimeout: 5000,
    randomize: true,
    signal,
    shouldRetry: ({ error }) => error instanceof Unreachable,
    onFailedAttempt({ error, attemptNumber }) {
      if (attemptNumber === 2 && error instanceof Unreachable) notice?.(`trying again, since ${inFull(error)}`);
    },
  });
}
