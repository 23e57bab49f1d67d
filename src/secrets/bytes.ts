// The texts that a file of any kind holds, so that no way out is open to a secret because of the file around it.
import zlib from "node:zlib";

export interface Piece {
  text: string;
  /** The line of the file at which it begins. */
  line: number;
}

const PIECE = 16 * 1024 * 1024;
/** Longer than any secret, so that none is cut in two. */
const OVERLAP = 128 * 1024;
const MOST_UNPACKED = 256 * 1024 * 1024;
const MOST_DEPTH = 3;

/** How each kind of compressed stream begins, and where its data start from there. */
const STREAMS: { mark: Buffer; start: (bytes: Buffer, at: number) => number; unpack: typeof zlib.inflateSync }[] = [
  { mark: Buffer.from([0x1f, 0x8b, 8]), start: (_, at) => at, unpack: zlib.gunzipSync },
  {
    // An entry of a zip file, and so of a jar or an office document.
    mark: Buffer.from("PK\x03\x04"),
    start: (bytes, at) => at + 30 + bytes.readUInt16LE(at + 26) + bytes.readUInt16LE(at + 28),
    unpack: zlib.inflateRawSync,
  },
];

function* unpacked(bytes: Buffer, budget: { left: number }): Generator<Buffer> {
  for (const { mark, start, unpack } of STREAMS) {
    for (let at = bytes.indexOf(mark); at !== -1 && budget.left > 0; at = bytes.indexOf(mark, at + 1)) {
      let inner: Buffer;
      try {
        inner = unpack(bytes.subarray(start(bytes, at)), { maxOutputLength: budget.left });
      } catch {
        // The mark stood there by chance, or the entry is not compressed and has been read as it is.
        continue;
      }
      budget.left -= inner.length;
      yield inner;
    }
  }
}

function* piecesOf(bytes: Buffer, depth: number, budget: { left: number }): Generator<Piece> {
  let line = 1;
  for (let start = 0; start < bytes.length; start += PIECE) {
    const part = bytes.subarray(start, start + PIECE + OVERLAP);
    const text = part.toString();
    // Without its NUL bytes, UTF-16 reads as text. With spaces for them, so do the fields of a record.
    if (!part.includes(0)) yield { text, line };
    else {
      yield { text: text.replace(/\0+/g, " "), line };
      yield { text: text.replace(/\0\0+/g, " ").replaceAll("\0", ""), line };
    }
    if (start + PIECE < bytes.length) line += part.toString("latin1", 0, PIECE).split("\n").length - 1;
  }
  if (depth < MOST_DEPTH) for (const inner of unpacked(bytes, budget)) yield* piecesOf(inner, depth + 1, budget);
}

export const textsIn = (bytes: Buffer): Generator<Piece> => piecesOf(bytes, 0, { left: MOST_UNPACKED });
