import path from "node:path";
import { gantryFolder, type Repo } from "../git/repo.ts";
import { listFolder } from "../system/files.ts";
import { holderOf, tryLock, unlock } from "../system/lock.ts";
import { Wakeup } from "../system/time.ts";

/** The runs that hold a slot in this folder, whichever process supervises them. */
export function slotHolders(folder: string): string[] {
  return listFolder(folder).flatMap((slot) => holderOf(path.join(folder, slot))?.note ?? []);
}

/** A limit on work at once that all gantry processes of a repository share. A dead holder's slot is free. */
export class Slots {
  readonly #freed = new Wakeup();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  /** Does `work` while nobody else holds a slot. */
  async alone<T>(run: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const release = await this.take(run, () => 1, signal);
    return work().finally(release);
  }

  /** Resolves with the function that gives the slot back. Within a process, first come is first served. */
  take(run: string, limit: () => number, signal: AbortSignal): Promise<() => void> {
    const taken = this.#queue.then(async () => {
      for (;;) {
        signal.throwIfAborted();
        const slots = Array.from({ length: limit() }, (_, index) => path.join(this.folder, String(index)));
        const slot = slots.find((each) => tryLock(each, run));
        if (slot !== undefined) {
          return (): void => {
            unlock(slot);
            this.#freed.wake();
          };
        }
        await this.#freed.wait(250);
      }
    });
    this.#queue = taken.catch(() => undefined);
    return taken;
  }
}

export const judgeSlotsOf = (repo: Repo): Slots => new Slots(gantryFolder(repo, "judging"));
