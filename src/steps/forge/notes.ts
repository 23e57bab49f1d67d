import { readJson, writeWhole } from "../../system/files.ts";

/** When gantry did things on a forge that the forge cannot tell it afterwards. Losing them costs a wait or a rerun. */
export class Notes {
  constructor(private readonly file: string) {}

  when(what: string): number | undefined {
    return this.#all()[what];
  }

  /** Returns the time of the first note, where there is one already. */
  once(what: string): number {
    return this.when(what) ?? this.note(what);
  }

  /** `now` may be any number that is to be kept under this name. */
  note(what: string, now = Date.now()): number {
    writeWhole(this.file, JSON.stringify({ ...this.#all(), [what]: now }));
    return now;
  }

  #all(): Record<string, number | undefined> {
    return (readJson(this.file) ?? {}) as Record<string, number>;
  }
}
