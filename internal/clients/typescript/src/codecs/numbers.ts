// Numbers of up to 32 bits that generated code cannot hand straight to a DataView: varints and stepped floats.

import { WireError } from "./errors.ts";
import { type Encoding, ZIGZAG } from "./forms.ts";
import { type Reader, readVarintBits } from "./reader.ts";
import { type Writer, refusal, writeUvarint, wrongType } from "./writer.ts";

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
  const bits = readVarintBits(r, "too large");
  const value = encoding === ZIGZAG ? (bits >>> 1) ^ -(bits & 1) : min < 0 ? bits : bits >>> 0;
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
