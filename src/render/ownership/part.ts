import type { Owned } from "../manifest.ts";

export type Additions = Pick<Owned, "keys" | "padded">;

/** gantry's part of one file's text, as it is on the disk. */
export interface Part {
  /** Undefined if the file lacks the part. */
  hash: string | undefined;
  /** The part carries its own proof that nobody has edited it. */
  sealed?: boolean;
  /** The file's text with the part set to `content`. */
  put(content: string): { text: string } & Additions;
  /** The file's text without the part. */
  remove(added: Additions): string;
}

/** The part's edges cannot be told, so not even --force may touch the file. */
export interface Damaged {
  damage: string;
}
