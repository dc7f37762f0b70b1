// Reads the values of an ordinary message, for snapshot_plain.ts. The steps and their numbers
// are described in gamewire's internal/transcode.

import { type BitReader, needBits, partError, readBitVarint, readBits } from "./snapshot_bits.ts";

/** One value of the ordinary encoding. Its body is the index of a sequence in the plan. */
export type PlainStep = readonly [op: number, encoding: number, size: number, at: number, body: number];

/** Sequences of steps, of which the last is the message's own. */
export type PlainPlan = readonly (readonly PlainStep[])[];

export const PLAIN_NUMBER = 0;
export const PLAIN_TIME = 1;
export const PLAIN_BOOL = 2;
export const PLAIN_TEXT = 3;
export const PLAIN_CONTENT = 4;
export const PLAIN_OPTIONAL = 5;
export const PLAIN_PRESENT = 6;
export const PLAIN_ROWS = 7;
export const PLAIN_NOT_NIL = 8;
export const PLAIN_REQUIRED_EXTENSION = 10;
export const PLAIN_POINTER_EXTENSION = 11;
const PLAIN_SKIP_BYTES = 12;
const PLAIN_SKIP_REPEATED = 13;
const PLAIN_SKIP_OPTIONAL = 14;
const PLAIN_SKIP_VARINT = 15;
const PLAIN_SKIP_CSTRING = 16;
const PLAIN_SKIP_UNION = 17;

const PLAIN_BIG_ENDIAN = 1;
const PLAIN_VARINT = 2;
const PLAIN_ZIGZAG = 4;
const PLAIN_FIXED_COUNT = 5;
export const PLAIN_FIELD_COUNT = 6;

/** The microseconds from the start of the year 1 to 1970, as two words. */
const EPOCH_HIGH = 0xdcbffe;
const EPOCH_LOW = 0xff2bc000;

/** The high word of the last number of 64 bits that was read. */
let plainHigh = 0;

function readWideBitVarint(r: BitReader): number {
  plainHigh = 0;
  for (let low = 0, shift = 0; ; shift += 7) {
    const byte = readBits(r, 8);
    if (shift === 63 && byte > 1) throw partError(r, "malformed", "a varint is wider than 64 bits");
    const bits = byte & 0x7f;
    if (shift < 32) low |= bits << shift;
    if (shift >= 28) plainHigh |= shift === 28 ? bits >> 4 : bits << (shift - 32);
    if (byte < 0x80) return low;
  }
}

/** Reads a number of size bytes, and returns its low word. */
function readPlainNumber(r: BitReader, encoding: number, size: number): number {
  let low = (plainHigh = 0);
  if (encoding >= PLAIN_VARINT) {
    low = size === 8 ? readWideBitVarint(r) : readBitVarint(r);
    if (encoding === PLAIN_ZIGZAG) {
      const sign = -(low & 1);
      low = ((low >>> 1) | (plainHigh << 31)) ^ sign;
      plainHigh = (plainHigh >>> 1) ^ sign;
    }
    return size < 4 ? low & ((1 << (8 * size)) - 1) : low;
  }
  for (let i = 0; i < size; i++) {
    const place = encoding === PLAIN_BIG_ENDIAN ? size - 1 - i : i;
    if (place < 4) low |= readBits(r, 8) << (8 * place);
    else plainHigh |= readBits(r, 8) << (8 * (place - 4));
  }
  return low;
}

/** Reads a number or a time to the row whose words start at start. */
export function readPlainWords(r: BitReader, [op, encoding, size, at]: PlainStep, words: Int32Array, start: number): void {
  let low = readPlainNumber(r, encoding, size);
  if (op === PLAIN_TIME) {
    low = (low >>> 0) + EPOCH_LOW;
    plainHigh += EPOCH_HIGH + (low > 0xffffffff ? 1 : 0);
  }
  words[start + at] = size === 8 ? plainHigh : low;
  if (size === 8) words[start + at + 1] = low;
}

/** Reads the count that a step starts with. */
export function readPlainCount(r: BitReader, [, encoding, size]: PlainStep): number {
  return encoding === PLAIN_FIXED_COUNT ? size : readPlainNumber(r, encoding, size) >>> 0;
}

function skipPlainBytes(r: BitReader, size: number): void {
  needBits(r, 8 * size);
  r.at += 8 * size;
}

/** Passes over values within a content, and calls meet for each extension of each struct among them. */
export function skipPlain(r: BitReader, plan: PlainPlan, body: number, times: number, meet: (extension: PlainStep) => void): void {
  for (; times > 0; times--) {
    for (const step of plan[body] ?? []) {
      switch (step[0]) {
        case PLAIN_SKIP_BYTES:
          skipPlainBytes(r, readPlainCount(r, step) * step[3]);
          break;
        case PLAIN_SKIP_REPEATED:
          skipPlain(r, plan, step[4], readPlainCount(r, step), meet);
          break;
        case PLAIN_SKIP_OPTIONAL:
          skipPlain(r, plan, step[4], Math.min(readBits(r, 8), 1), meet);
          break;
        case PLAIN_SKIP_VARINT:
          readWideBitVarint(r);
          break;
        case PLAIN_SKIP_CSTRING:
          while (readBits(r, 8) !== 0);
          break;
        case PLAIN_SKIP_UNION:
          if (readBitVarint(r) !== 0) skipPlainBytes(r, readBitVarint(r) >>> 0);
          break;
        default:
          meet(step);
      }
    }
  }
}
