import { WireError } from "../codecs/errors.ts";
import type { Bytes } from "../codecs/writer.ts";

/** A message starts with its Class, its Flag and the int32 size of its content. */
export const HEADER_SIZE = 6;

/** Joins a Class and a Flag into one number, the route, which names a type of message. */
export function routeOf(Class: number, Flag: number): number {
  return (Class << 8) | Flag;
}

/** Writes a route as its Class and its Flag. */
export function putRoute(bytes: Uint8Array, at: number, route: number): void {
  bytes[at] = route >>> 8;
  bytes[at + 1] = route;
}

/** Writes a little-endian uint32. Making a DataView for it would take longer than encoding a small message. */
export function putUint32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >>> 8;
  bytes[at + 2] = value >>> 16;
  bytes[at + 3] = value >>> 24;
}

/** Fills in the header of a message whose content follows it in bytes, and returns bytes. */
export function withHeader(bytes: Bytes, route: number): Bytes {
  putRoute(bytes, 0, route);
  putUint32(bytes, 2, bytes.length - HEADER_SIZE);
  return bytes;
}

/** Returns what a content follows in the short form of datagrams: its route and its size as a uvarint. The size is under 16 KiB. */
export function shortHeader(route: number, size: number): number[] {
  return size < 0x80 ? [route >>> 8, route & 0xff, size] : [route >>> 8, route & 0xff, (size & 0x7f) | 0x80, size >>> 7];
}

/** Returns the messages that bytes has in the short form, up to one that is cut short. */
export function shortMessagesIn(bytes: Uint8Array): { route: number; content: Uint8Array }[] {
  const found = [];
  for (let at = 0; ; ) {
    const route = routeOf(bytes[at] ?? 0, bytes[at + 1] ?? 0);
    at += 2;
    let size = 0;
    for (let weight = 1, byte = 0x80; byte >= 0x80; weight *= 0x80) {
      if (at >= bytes.length || weight > 2 ** 28) return found;
      byte = bytes[at++] ?? 0;
      size += (byte & 0x7f) * weight;
    }
    if (size > bytes.length - at) return found;
    found.push({ route, content: bytes.subarray(at, at + size) });
    at += size;
  }
}

const NO_INPUT: Uint8Array = /* @__PURE__ */ new Uint8Array(0);

/** Finds the messages in a stream that arrives in pieces. A WebSocket message may hold several of ours, or part of one. */
export class Reassembler {
  /** The input. The caller only reads it. */
  bytes = NO_INPUT;
  /** The size of the content of the message that peek last found. */
  size = 0;
  /** The largest content that peek accepts. */
  maxSize: number;

  /** The bytes from at to end have not been taken yet. */
  private at = 0;
  private end = 0;

  constructor(maxSize: number) {
    this.maxSize = maxSize;
  }

  /** Adds the next piece, and may keep it. The buffer grows only for bytes that have arrived, never for a size in a header. */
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
    if (size > this.maxSize) {
      const setting = "the limit is the Client's maxReadSize or, if that is not set, the server's Config.MaxSendSize";
      throw new WireError("too large", 2, `a size of ${size} is over ${this.maxSize}; ${setting}`, "header");
    }
    this.size = size;
    return size > room ? -1 : routeOf(bytes[at] ?? 0, bytes[at + 1] ?? 0);
  }

  /** Passes over the message that peek found, and returns where its content starts in what bytes was before the call. */
  take(): number {
    const start = this.at + HEADER_SIZE;
    this.at = start + this.size;
    if (this.at === this.end) this.bytes = NO_INPUT; // or a large message would be held until the next came
    return start;
  }

  /** Returns the bytes that have not been taken. */
  rest(): Uint8Array {
    return this.bytes.subarray(this.at, this.end);
  }
}
