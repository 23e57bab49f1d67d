import { createHash } from "node:crypto";

/** The first `length` hexadecimal digits of a SHA-256. */
export const sha256 = (content: string | Buffer, length = 64): string =>
  createHash("sha256").update(content).digest("hex").slice(0, length);
