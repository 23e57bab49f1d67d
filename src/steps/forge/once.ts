import { ServiceError } from "../../ports/hosting.ts";
import { sleepUntil } from "../../system/time.ts";
import type { Notes } from "./notes.ts";

export interface PostingContext {
  notes: Notes;
  /** Milliseconds within which a request that got no reply may still take effect. */
  settle: number;
  signal: AbortSignal;
}

const ATTEMPTS = 3;

/** Creates a thing unless it is there, also where an earlier attempt, by any process, never saw its reply. */
export async function createOnce<T>(
  { notes, settle, signal }: PostingContext,
  key: string,
  look: () => Promise<T | undefined>,
  create: () => Promise<T>,
): Promise<T> {
  const note = `sent ${key}`;
  for (let attempt = 1; ; attempt += 1) {
    let found = await look();
    const settled = (notes.when(note) ?? -Infinity) + settle;
    if (found === undefined && Date.now() < settled) {
      await sleepUntil(settled, signal);
      found = await look();
    }
    if (found !== undefined) return found;
    notes.note(note);
    try {
      return await create();
    } catch (error) {
      if (!(error instanceof ServiceError && error.passing)) throw error;
      notes.note(note);
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
