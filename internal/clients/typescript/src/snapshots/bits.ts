// Reads the bits, numbers and positions that a snapshot is made of.

import { type Cause, WireError } from "../codecs/errors.ts";

/** A position in a snapshot, counted in bits. */
export interface BitReader {
  /** The input and then zeros, so that a load near the end needs no check of its own. */
  readonly bytes: Uint8Array;
  readonly view: DataView;
  at: number;
  end: number;
  /** The table or column that is being read, and the byte in which it starts. Errors name these. */
  path: string;
  offset: number;
}

const BIT_PADDING = 8;
const SHARED_BITS_SIZE = 65536;
let sharedBitReader: BitReader | undefined;

function newBitReader(size: number): BitReader {
  const buffer = new ArrayBuffer(size + BIT_PADDING);
  return { bytes: new Uint8Array(buffer), view: new DataView(buffer), at: 0, end: 0, path: "", offset: 0 };
}

/** Returns a BitReader of a copy of input, which is valid until the next call. startReading explains the copy. */
export function startBits(input: Uint8Array): BitReader {
  const size = input.length;
  sharedBitReader ??= newBitReader(SHARED_BITS_SIZE);
  const r = size > SHARED_BITS_SIZE ? newBitReader(size) : sharedBitReader;
  if (size > 0) r.bytes.set(input);
  r.view.setInt32(size, 0);
  r.view.setInt32(size + 4, 0);
  r.at = 0;
  r.end = 8 * size;
  return r;
}

/** Starts the part that the next errors are about. */
export function beginPart(r: BitReader, path: string): void {
  r.path = path;
  r.offset = r.at >> 3;
}

/** Returns an error about the part that is being read. */
export function partError(r: BitReader, cause: Cause, reason: string): WireError {
  return new WireError(cause, r.offset, reason, r.path);
}

function endOfBits(r: BitReader): WireError {
  return partError(r, "truncated", `the input ends after ${r.end / 8} bytes`);
}

/** Checks that count bits are left. */
export function needBits(r: BitReader, count: number): void {
  if (count > r.end - r.at) throw endOfBits(r);
}

/** Reads one bit. */
export function readFlag(r: BitReader): boolean {
  const at = r.at;
  if (at >= r.end) throw endOfBits(r);
  r.at = at + 1;
  return (r.view.getUint8(at >> 3) & (0x80 >> (at & 7))) !== 0;
}

/** Returns the next 32 bits. */
function peekBits(r: BitReader): number {
  const { view, at } = r;
  return (view.getInt32(at >> 3) << (at & 7)) | (view.getUint8((at >> 3) + 4) >> (8 - (at & 7)));
}

/** Reads 1 to 32 bits, as an int32. */
export function readBits(r: BitReader, count: number): number {
  needBits(r, count);
  const bits = peekBits(r) >>> (32 - count);
  r.at += count;
  return bits | 0;
}

/** One load of 32 bits has at least this many from any bit on. Nearly every number fits. */
const WINDOW_BITS = 25;

/** Reads a number of that order, from 0 to 2^32 - 1. */
export function readNumber(r: BitReader, order: number): number {
  const at = r.at;
  const window = r.view.getInt32(at >> 3) << (at & 7);
  const length = 2 * Math.clz32(window) + (window >>> 31) + order;
  if (length > WINDOW_BITS || length > r.end - at) return readLongNumber(r, order);
  r.at = at + length;
  // Only a code with no zeros starts with a 1, which is not part of the number.
  return (window & 0x7fffffff) >> (32 - length);
}

function readLongNumber(r: BitReader, order: number): number {
  const hasNoZeros = readFlag(r);
  if (hasNoZeros) return order === 0 ? 0 : readBits(r, order);
  const zeros = 1 + Math.clz32(peekBits(r));
  if (zeros + order > 32) {
    needBits(r, 32 - order);
    throw partError(r, "malformed", "a number is wider than 32 bits");
  }
  r.at += zeros - 1;
  return readBits(r, zeros + order) >>> 0;
}

/** Reads count numbers of one order into values. */
export function readNumbers(r: BitReader, values: Int32Array, count: number, order: number): void {
  for (let i = 0; i < count; i++) values[i] = readNumber(r, order);
}

/** Reads ascending indexes below limit into indexes, which has room for that many. Returns their count. */
export function readPositions(r: BitReader, indexes: Int32Array, limit: number): number {
  const count = readNumber(r, 0);
  if (count === 0) return 0;
  if (count > limit) throw partError(r, "malformed", `${count} positions are listed among ${limit}`);
  readNumbers(r, indexes, count, 0);
  for (let i = 0, next = 0; i < count; i++) {
    const skipped = indexes[i] ?? 0;
    if (skipped < 0 || skipped >= limit - next) throw partError(r, "malformed", `a position is past the last of ${limit}`);
    indexes[i] = next + skipped;
    next += skipped + 1;
  }
  return count;
}

/** Reads a varint of up to 32 bits, as an int32. */
export function readBitVarint(r: BitReader): number {
  for (let value = 0, shift = 0; ; shift += 7) {
    const byte = readBits(r, 8);
    if (shift === 28 && byte > 0x0f) throw partError(r, "malformed", "a varint is wider than 32 bits");
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

/** Reads size bytes, which are there and may start at any bit, into bytes from start on. */
export function readUnalignedBytes(r: BitReader, bytes: Uint8Array, start: number, size: number): void {
  const { view, at } = r;
  for (let i = 0; i < size; i++) bytes[start + i] = view.getUint16((at >> 3) + i) >> (8 - (at & 7));
  r.at = at + 8 * size;
}

/** Passes over the next count bits if they are those of mark, and reports whether it did. */
export function skipMark(r: BitReader, mark: number, count: number): boolean {
  const isThere = peekBits(r) >>> (32 - count) === mark;
  if (isThere) r.at += count;
  return isThere;
}

/** Returns the int32 that has that zigzag. */
export function unzigzag(bits: number): number {
  return (bits >>> 1) ^ -(bits & 1);
}
