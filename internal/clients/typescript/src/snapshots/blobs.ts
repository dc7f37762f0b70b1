// Reads the bytes of one text or content, whole or as a patch of the baseline's.

import { WireError } from "../codecs/errors.ts";
import { startReading } from "../codecs/reader.ts";
import { type BitReader, needBits, partError, readFlag, readNumber, readUnalignedBytes, unzigzag } from "./bits.ts";
import { type SnapshotDecoder, allowAdditions } from "./draft.ts";
import type { BlobColumn, SnapshotBlob } from "./tables.ts";

const KEEP_ORDER = 4;
const INSERT_ORDER = 1;

/** V8 keeps a small array in its heap, and a subarray would move it out. So a loop copies runs of up to this many bytes. */
const LONG_RUN = 64;

/** Reads a blob that is sent whole. */
export function readWholeBlob(r: BitReader, size: number): Uint8Array {
  needBits(r, 8 * size);
  const bytes = new Uint8Array(size);
  readUnalignedBytes(r, bytes, 0, size);
  return bytes;
}

/** Reads a patch, and returns what it makes of a blob. */
export function readPatchedBlob(d: SnapshotDecoder, blob: SnapshotBlob | undefined, growth: number): Uint8Array {
  const { r } = d;
  const old = blob?.bytes ?? new Uint8Array(0);
  const size = old.length + growth;
  if (size < 0) throw partError(r, "malformed", `a patch takes ${-growth} bytes from ${old.length}`);
  d.patchedSize += size;
  allowAdditions(d, Math.max(growth, 0), d.patchedSize);
  const bytes = new Uint8Array(size);
  for (let from = 0, to = 0; ; ) {
    const more = readFlag(r);
    const keep = more ? readNumber(r, KEEP_ORDER) : size - to;
    const insert = more ? readNumber(r, INSERT_ORDER) : 0;
    if (from < 0 || from + keep > old.length || to + keep + insert > size) throw partError(r, "malformed", "a patch reaches outside its blob");
    needBits(r, 8 * insert);
    if (keep > LONG_RUN) bytes.set(old.subarray(from, from + keep), to);
    else for (let i = 0; i < keep; i++) bytes[to + i] = old[from + i] ?? 0;
    if (!more) return bytes;
    readUnalignedBytes(r, bytes, to + keep, insert);
    to += keep + insert;
    from += keep + insert + unzigzag(readNumber(r, 0));
  }
}

/** Reads the value of a blob's bytes, so that a bad one is refused before anything has changed. */
export function checkedBlob({ r }: SnapshotDecoder, column: BlobColumn, bytes: Uint8Array): SnapshotBlob | undefined {
  const size = bytes.length;
  if (size === 0) return undefined;
  if (size > column.limit) throw partError(r, "too large", `a length of ${size} is over the limit of ${column.limit}`);
  try {
    return { size, bytes, value: column.read(startReading(bytes)), seen: 0 };
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    throw partError(r, error.cause, `in the value${error.field}, at its byte ${error.offset}: ${error.reason}`);
  }
}
