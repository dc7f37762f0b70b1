// Numbers that generated code cannot hand straight to a DataView: varints, stepped
// floats, and everything of 64 bits.

import { WireError, typeName } from "./errors.ts";
import { type Encoding, LITTLE_ENDIAN, VARINT, ZIGZAG } from "./forms.ts";
import { type Reader, readVarintBits, take, truncated } from "./reader.ts";
import { type Writer, refusal, reserve, writeUvarint, wrongType } from "./writer.ts";

const TWO_TO_32 = 4294967296;
const TWO_TO_63 = 9223372036854775808;

/** Returns the error for a value that is not an integer from min to max. */
export function badInteger(w: Writer, at: number, value: unknown, min: number, max: number, field = ""): WireError {
  if (typeof value !== "number") return wrongType(w, at, value, "a number", field);
  if (Math.floor(value) !== value) return refusal(w, at, "malformed", "needs an integer, not a fraction or NaN", field);
  return outOfRange(at - w.origin, min, max, field);
}

/** Checks that a float32 can hold value. Rounding is fine, but not rounding to infinity. */
export function checkFloat32(w: Writer, at: number, value: unknown, field = ""): void {
  if (typeof value !== "number") throw wrongType(w, at, value, "a number", field);
  if (Number.isFinite(value) && !Number.isFinite(Math.fround(value))) {
    throw refusal(w, at, "too large", "the number does not fit a float32", field);
  }
}

/** Reads a ZIGZAG of up to 32 bits. */
export function readZigzag(r: Reader): number {
  const bits = readVarintBits(r);
  return (bits >>> 1) ^ -(bits & 1);
}

function writeZigzag(w: Writer, value: number): void {
  writeUvarint(w, (value << 1) ^ (value >> 31));
}

function outOfRange(offset: number, min: number, max: number, field = ""): WireError {
  return new WireError("too large", offset, `needs an integer from ${min} to ${max}`, field);
}

/** Reads a VARINT or ZIGZAG of up to 32 bits, for a field that holds min to max. */
export function readVarint(r: Reader, encoding: Encoding, min: number, max: number): number {
  const at = r.at;
  const value = encoding === ZIGZAG ? readZigzag(r) : min < 0 ? readVarintBits(r) : readVarintBits(r) >>> 0;
  if (value < min || value > max) throw outOfRange(at, min, max);
  return value;
}

/** Writes a VARINT or ZIGZAG of up to 32 bits, for a field that holds min to max. */
export function writeVarint(w: Writer, value: number, encoding: Encoding, min: number, max: number): void {
  if (!Number.isInteger(value) || value < min || value > max) throw badInteger(w, w.at, value, min, max);
  if (encoding === ZIGZAG) writeZigzag(w, value);
  else writeUvarint(w, value);
}

/** Writes a float that has been divided by its field's step, and rounded. */
export function writeSteps(w: Writer, steps: number): void {
  if ((steps | 0) !== steps) throw badSteps(w, steps);
  writeZigzag(w, steps);
}

function badSteps(w: Writer, steps: number): WireError {
  if (Number.isNaN(steps)) return refusal(w, w.at, "malformed", "NaN is no multiple of a step");
  return refusal(w, w.at, "too large", "the number of steps does not fit an int32");
}

// Arithmetic on bigints is slow, so a 64-bit integer passes through these 8 bytes,
// little-endian, where it can be handled as two halves.
export const wide = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Puts two halves in wide. */
export function setWide(high: number, low: number): void {
  wide.setInt32(0, low, true);
  wide.setInt32(4, high, true);
}

/** Reads a 64-bit integer into wide. */
function readWide(r: Reader, encoding: Encoding): void {
  if (encoding >= VARINT) {
    readWideVarint(r, encoding);
    return;
  }
  const at = take(r, 8);
  if (encoding === LITTLE_ENDIAN) setWide(r.view.getInt32(at + 4, true), r.view.getInt32(at, true));
  else setWide(r.view.getInt32(at), r.view.getInt32(at + 4));
}

function readWideVarint(r: Reader, encoding: Encoding): void {
  let high = 0;
  let low = 0;
  for (let at = r.at, shift = 0; at < r.end; at++, shift += 7) {
    const byte = r.view.getUint8(at);
    if (shift === 63 && byte > 1) throw new WireError("malformed", r.at, "varint is wider than 64 bits");
    const bits = byte & 0x7f;
    if (shift <= 28) low |= bits << shift;
    if (shift >= 28) high |= shift === 28 ? bits >> 4 : bits << (shift - 32);
    if (byte < 0x80) {
      r.at = at + 1;
      const sign = -(low & 1);
      if (encoding === ZIGZAG) setWide((high >>> 1) ^ sign, ((low >>> 1) | (high << 31)) ^ sign);
      else setWide(high, low);
      return;
    }
  }
  throw truncated(r, r.at, r.end - r.at + 1);
}

/** Writes a 64-bit integer, given as two int32 halves. */
function writeWide(w: Writer, high: number, low: number, encoding: Encoding): void {
  if (encoding === ZIGZAG) {
    const sign = high >> 31;
    writeWideVarint(w, ((high << 1) | (low >>> 31)) ^ sign, (low << 1) ^ sign);
  } else if (encoding === VARINT) {
    writeWideVarint(w, high, low);
  } else {
    const at = reserve(w, 8);
    const little = encoding === LITTLE_ENDIAN;
    w.view.setInt32(at, little ? low : high, little);
    w.view.setInt32(at + 4, little ? high : low, little);
  }
}

function writeWideVarint(w: Writer, high: number, low: number): void {
  for (; high !== 0; high >>>= 7) {
    const at = reserve(w, 1);
    w.view.setUint8(at, low | 0x80);
    low = (low >>> 7) | (high << 25);
  }
  writeUvarint(w, low);
}

/** Reads an int64 or a uint64. */
export function readBigInt(r: Reader, encoding: Encoding, signed: boolean): bigint {
  readWide(r, encoding);
  return signed ? wide.getBigInt64(0, true) : wide.getBigUint64(0, true);
}

/** Writes an int64 or a uint64. */
export function writeBigInt(w: Writer, value: bigint, encoding: Encoding, signed: boolean): void {
  if (typeof value !== "bigint") throw wrongType(w, w.at, value, "a bigint");
  if ((signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) !== value) {
    throw refusal(w, w.at, "too large", `the number does not fit ${signed ? "an int64" : "a uint64"}`);
  }
  wide.setBigInt64(0, value, true);
  writeWide(w, wide.getInt32(4, true), wide.getInt32(0, true), encoding);
}

/** Writes whole * scale + rest as a 64-bit integer. The product can be too large for a number to hold exactly. */
function writeScaled(w: Writer, whole: number, scale: number, rest: number, encoding: Encoding): void {
  const high = Math.floor(whole / TWO_TO_32);
  const low = (whole - high * TWO_TO_32) * scale + rest;
  writeWide(w, (high * scale + Math.floor(low / TWO_TO_32)) | 0, low | 0, encoding);
}

// The years 1 to 9999, in milliseconds since 1970.
export const FIRST_TIME = -62135596800000;
export const LAST_TIME = 253402300799999;
export const TIME_RANGE = "the time is outside the years 1 to 9999";

/** Returns Go's zero Time, which is the start of the year 1. */
export function zeroTime(): Date {
  return new Date(FIRST_TIME);
}

/** Reads microseconds since 1970, rounded down to a Date's milliseconds. */
export function readTime(r: Reader, encoding: Encoding): Date {
  const at = r.at;
  readWide(r, encoding);
  // 2^32 is 4294967 * 1000 + 296. Dividing the halves apart keeps every step exact.
  const high = wide.getInt32(4, true);
  const ms = high * 4294967 + Math.floor((high * 296 + wide.getUint32(0, true)) / 1000);
  if (ms < FIRST_TIME || ms > LAST_TIME) throw new WireError("too large", at, TIME_RANGE);
  return new Date(ms);
}

/** Writes a Date as microseconds since 1970. */
export function writeTime(w: Writer, value: Date, encoding: Encoding): void {
  if (!(value instanceof Date) && typeName(value) !== "Date") throw wrongType(w, w.at, value, "a Date");
  const ms = value.getTime();
  if (Number.isNaN(ms)) throw refusal(w, w.at, "malformed", "the Date is invalid");
  if (ms < FIRST_TIME || ms > LAST_TIME) throw refusal(w, w.at, "too large", TIME_RANGE);
  writeScaled(w, ms, 1000, 0, encoding);
}

/** Reads nanoseconds as milliseconds, with a fraction. */
export function readDuration(r: Reader, encoding: Encoding): number {
  readWide(r, encoding);
  return wideDuration();
}

/** Returns the nanoseconds that are in wide as milliseconds. */
export function wideDuration(): number {
  return (wide.getInt32(4, true) * TWO_TO_32 + wide.getUint32(0, true)) / 1e6;
}

/** Writes milliseconds as the nearest number of nanoseconds. */
export function writeDuration(w: Writer, ms: number, encoding: Encoding): void {
  if (typeof ms !== "number") throw wrongType(w, w.at, ms, "a number");
  if (Number.isNaN(ms)) throw refusal(w, w.at, "malformed", "NaN is no duration");
  // This quotient rounds down, so both ends of the range fit an int64.
  if (Math.abs(ms) > TWO_TO_63 / 1e6) throw refusal(w, w.at, "too large", "the duration is over 292 years");
  const whole = Math.trunc(ms);
  writeScaled(w, whole, 1e6, Math.round((ms - whole) * 1e6), encoding);
}
