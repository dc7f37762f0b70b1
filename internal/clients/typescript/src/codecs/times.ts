// Times and durations, which are 64-bit integers on the wire.

import { WireError, typeName } from "./errors.ts";
import type { Encoding } from "./forms.ts";
import type { Reader } from "./reader.ts";
import { readWide, wide, writeWide } from "./wide.ts";
import { type Writer, refusal, wrongType } from "./writer.ts";

const TWO_TO_32 = 4294967296;
const TWO_TO_63 = 9223372036854775808;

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
