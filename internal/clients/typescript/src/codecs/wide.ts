// Integers of 64 bits.

import { WireError } from "./errors.ts";
import { type Encoding, LITTLE_ENDIAN, VARINT, ZIGZAG } from "./forms.ts";
import { type Reader, take, truncated } from "./reader.ts";
import { type Writer, refusal, reserve, writeUvarint, wrongType } from "./writer.ts";

// Arithmetic on bigints is slow, so a 64-bit integer passes through these 8 bytes,
// little-endian, where it can be handled as two halves.
export const wide = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Puts two halves in wide. */
export function setWide(high: number, low: number): void {
  wide.setInt32(0, low, true);
  wide.setInt32(4, high, true);
}

/** Reads a 64-bit integer into wide. */
export function readWide(r: Reader, encoding: Encoding): void {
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
export function writeWide(w: Writer, high: number, low: number, encoding: Encoding): void {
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
