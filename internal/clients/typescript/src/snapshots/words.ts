// Turns a row's 32-bit words into the numbers that they stand for.

import { FIRST_TIME, wideDuration } from "../codecs/times.ts";
import { setWide, wide } from "../codecs/wide.ts";

/** Returns the float32 that has a word's bits. */
export function wordFloat32(word: number): number {
  wide.setInt32(0, word, true);
  return wide.getFloat32(0, true);
}

/** Returns the float64 that has the bits of two words. */
export function joinFloat64(high: number, low: number): number {
  setWide(high, low);
  return wide.getFloat64(0, true);
}

/** Returns the int64 or the uint64 in two words. */
export function joinBigInt(high: number, low: number, signed: boolean): bigint {
  setWide(high, low);
  return signed ? wide.getBigInt64(0, true) : wide.getBigUint64(0, true);
}

/** Returns the nanoseconds in two words as milliseconds, with a fraction. */
export function joinDuration(high: number, low: number): number {
  setWide(high, low);
  return wideDuration();
}

/** Returns the milliseconds since 1970 of two words that count microseconds since the year 1. readTime explains the arithmetic. */
export function joinMilliseconds(high: number, low: number): number {
  return FIRST_TIME + (high >>> 0) * 4294967 + Math.floor(((high >>> 0) * 296 + (low >>> 0)) / 1000);
}
