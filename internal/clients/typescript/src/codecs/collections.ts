// Bytes, and the parts of lists, arrays and maps that do not depend on their elements.

import { WireError, isBytes, typeName } from "./errors.ts";
import { COUNT, type CountForm, MAX_COUNT } from "./forms.ts";
import { type Reader, readCount, readUvarint, take } from "./reader.ts";
import { type Writer, refusal, writeByte, writeCount, writeRaw, wrongType } from "./writer.ts";

/** Reads a copy of bytes that have a count. */
export function readBytes(r: Reader, form: CountForm = COUNT, limit = MAX_COUNT): Uint8Array {
  return readFixedBytes(r, readCount(r, form, limit, 1));
}

/** Reads a copy of size bytes. */
export function readFixedBytes(r: Reader, size: number): Uint8Array {
  const at = take(r, size);
  return r.bytes.slice(at, at + size);
}

/** Reads a copy of all of the input. */
export function readWholeBytes(r: Reader): Uint8Array {
  return readFixedBytes(r, r.end);
}

/** Writes bytes that have a count. */
export function writeBytes(w: Writer, bytes: Uint8Array, form: CountForm = COUNT, limit = MAX_COUNT): void {
  if (!isBytes(bytes)) throw wrongType(w, w.at, bytes, "a Uint8Array");
  writeCount(w, bytes.length, form, limit);
  writeRaw(w, bytes);
}

/** Writes exactly size bytes. */
export function writeFixedBytes(w: Writer, bytes: Uint8Array, size: number): void {
  if (!isBytes(bytes)) throw wrongType(w, w.at, bytes, "a Uint8Array");
  checkLength(w, bytes.length, size);
  writeRaw(w, bytes);
}

/** Returns the key under which a Map has a Go byte array, such as a UUID: its bytes in lower-case hex. */
export function hexKey(bytes: Uint8Array): string {
  let key = "";
  for (const byte of bytes) key += (byte < 16 ? "0" : "") + byte.toString(16);
  return key;
}

/** Writes the size bytes that a key stands for. Upper case is refused, or two keys could be sent as one. */
export function writeHexKey(w: Writer, key: string, size: number): void {
  if (typeof key !== "string") throw wrongType(w, w.at, key, "a string from hexKey");
  if (key.length !== 2 * size || /[^0-9a-f]/.test(key)) throw refusal(w, w.at, "malformed", `needs a key of ${2 * size} lower-case hex digits`);
  for (let i = 0; i < key.length; i += 2) writeByte(w, parseInt(key.slice(i, i + 2), 16));
}

/** Checks that an array has the length that its field declares. */
export function checkLength(w: Writer, length: number, wanted: number): void {
  if (length !== wanted) throw refusal(w, w.at, "malformed", `needs a length of ${wanted}, not ${length}`);
}

/** Returns the length of a list or an array that is about to be written. */
export function lengthOf(w: Writer, list: readonly unknown[]): number {
  if (!Array.isArray(list)) throw wrongType(w, w.at, list, "an array");
  return list.length;
}

/** Returns the size of a map that is about to be written. */
export function sizeOf(w: Writer, map: ReadonlyMap<unknown, unknown>): number {
  if (!(map instanceof Map) && typeName(map) !== "Map") throw wrongType(w, w.at, map, "a Map");
  return map.size;
}

/** Returns an array whose elements are each made anew. */
export function repeat<T>(length: number, make: () => T): T[] {
  return Array.from({ length }, make);
}

/** Returns the error for a map's pair, at offset, whose key an earlier pair has. */
export function repeatedKey(offset: number): WireError {
  return new WireError("malformed", offset, "the key comes twice");
}

/**
 * Checks a string key that has U+FFFD, in the pair at offset. Bytes that are not UTF-8
 * all read as that character, so keys that differ on the wire can be equal as strings.
 * Only the same bytes make a repeated key; seen holds those of the earlier such keys.
 */
export function checkLossyKey(r: Reader, offset: number, seen: Set<string>): void {
  const afterPair = r.at;
  r.at = offset;
  const size = readUvarint(r);
  const bytes = r.bytes.subarray(r.at, r.at + size).join();
  r.at = afterPair;
  if (seen.has(bytes)) throw repeatedKey(offset);
  seen.add(bytes);
}
