import { WireError } from "./errors.ts";
import type { Bytes } from "./writer.ts";

/** A message starts with its Class, its Flag and the int32 size of its content. */
export const HEADER_SIZE = 6;

/** Joins a Class and a Flag into one key. */
export function routeOf(Class: number, Flag: number): number {
  return (Class << 8) | Flag;
}

/** Writes a little-endian uint32. A DataView for each message would cost more than the message. */
export function putUint32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >>> 8;
  bytes[at + 2] = value >>> 16;
  bytes[at + 3] = value >>> 24;
}

/** Returns a whole message. Its content starts with gap bytes, which the caller fills in. */
export function framed(route: number, content: ArrayLike<number>, gap = 0): Bytes {
  const size = gap + content.length;
  const bytes = new Uint8Array(HEADER_SIZE + size);
  bytes[0] = route >>> 8;
  bytes[1] = route;
  putUint32(bytes, 2, size);
  bytes.set(content, HEADER_SIZE + gap);
  return bytes;
}

/** Finds the messages in a stream that arrives in pieces of any size. */
export class Reassembler {
  private readonly maxSize: number;
  private bytes: Uint8Array = new Uint8Array(0);
  /** The bytes from at to end have not been taken yet. */
  private at = 0;
  private end = 0;
  /** The size of the content that peek last found. */
  private size = 0;

  constructor(maxSize: number) {
    this.maxSize = maxSize;
  }

  /** Adds the next piece, and may keep it. Memory follows the bytes added, never a declared size. */
  add(piece: Uint8Array): void {
    const left = this.end - this.at;
    if (left === 0) {
      this.bytes = piece;
      this.at = 0;
      this.end = piece.length;
      return;
    }
    if (piece.length > this.bytes.length - this.end) {
      // Doubling keeps the copying linear when a large message comes in small pieces.
      const grown = new Uint8Array(left + Math.max(left, piece.length));
      grown.set(this.bytes.subarray(this.at, this.end));
      this.bytes = grown;
      this.at = 0;
      this.end = left;
    }
    this.bytes.set(piece, this.end);
    this.end += piece.length;
  }

  /** Returns the route of the next message, or -1 until all of it is here. A bad size is a WireError. */
  peek(): number {
    const { bytes, at } = this;
    const room = this.end - at - HEADER_SIZE;
    if (room < 0) return -1;
    const size = (bytes[at + 2] ?? 0) | ((bytes[at + 3] ?? 0) << 8) | ((bytes[at + 4] ?? 0) << 16) | ((bytes[at + 5] ?? 0) << 24);
    if (size < 0) throw new WireError("malformed", 2, `a size of ${size} is negative`, "header");
    if (size > this.maxSize) throw new WireError("too large", 2, `a size of ${size} is over the maxReadSize of ${this.maxSize}`, "header");
    this.size = size;
    return size > room ? -1 : routeOf(bytes[at] ?? 0, bytes[at + 1] ?? 0);
  }

  /** Removes the message that peek found, and returns a view of its content. */
  take(): Uint8Array {
    const start = this.at + HEADER_SIZE;
    this.at = start + this.size;
    return this.bytes.subarray(start, this.at);
  }
}
