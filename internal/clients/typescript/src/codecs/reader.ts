import { ASCII_CHUNK } from "./ascii.ts";
import { copyBytes } from "./bytes.ts";
import { type Cause, WireError, isBytes, typeName } from "./errors.ts";
import { COUNT, COUNT16, COUNT32, type CountForm, MAX_COUNT, countWidth } from "./forms.ts";
import { utf8Decoder } from "./host.ts";

// A JavaScript engine inlines only a limited amount of code into one function. So the
// functions that run for every value are short, and call others for errors and rare cases.

/** A position in the input. Offsets count from the start of the whole message. */
export interface Reader {
  /** The input, followed by spare bytes, so that code may load a few bytes before it checks end. */
  readonly bytes: Uint8Array;
  readonly view: DataView;
  at: number;
  /** The end of the content that is being read: a message, a variant or an extension's list. */
  end: number;
  /** That content's extension lists, by ID. */
  lists: readonly (Reader | undefined)[];
  /** In an extension's list, how many values it has, or -1 if the list was not found. */
  count: number;
  /** In an extension's list, how many instances of the struct have asked for a value. */
  instances: number;
  /** How many of the variants and bodies around the current value are counted. */
  depth: number;
}

/** Makes every Reader, so that all have one shape, for which the engine can optimize. */
export function readerOf(bytes: Uint8Array, view: DataView, lists: Reader["lists"]): Reader {
  return { bytes, view, at: 0, end: 0, lists, count: -1, instances: 0, depth: 0 };
}

function newReader(size: number): Reader {
  utf8Decoder(); // Only some texts need it, so a host that has none would otherwise fail only now and then.
  const buffer = new ArrayBuffer(size + ASCII_CHUNK);
  return readerOf(new Uint8Array(buffer), new DataView(buffer), []);
}

const SHARED_INPUT_SIZE = 65536;
let sharedReader: Reader | undefined;

/**
 * Returns a Reader of input, or of its part from start to end. It is valid until the next call.
 *
 * Making a DataView takes longer than decoding a small message, so the input is
 * copied into a buffer that already has one. Reading runs none of the caller's code,
 * so one such buffer is enough. The copy also makes a Buffer, a view at an offset and
 * shared memory all look the same to the code that follows.
 */
export function startReading(input: Uint8Array, start = 0, end?: number): Reader {
  if (!isBytes(input)) throw new WireError("malformed", 0, `needs a Uint8Array, not ${typeName(input)}`);
  const size = (end ?? input.length) - start;
  if (size >= MAX_COUNT) throw new WireError("too large", 0, `${size} bytes are more than a message can have`);
  sharedReader ??= newReader(SHARED_INPUT_SIZE);
  const r = size > SHARED_INPUT_SIZE ? newReader(size) : sharedReader;
  copyBytes(r.bytes, 0, input, start, start + size);
  r.at = 0;
  r.end = size;
  r.depth = 0;
  return r;
}

/** Returns the error for a value at offset that needs more bytes than r has left. */
export function truncated(r: Reader, offset: number, size: number, field = ""): WireError {
  return new WireError("truncated", offset, `needs ${size} bytes but only ${r.end - offset} are left`, field);
}

/** Checks that size bytes are left. */
export function need(r: Reader, size: number): void {
  if (size > r.end - r.at) throw truncated(r, r.at, size);
}

/** Passes over size bytes, and returns where they start. */
export function take(r: Reader, size: number): number {
  const at = r.at;
  if (size > r.end - at) throw truncated(r, at, size);
  r.at = at + size;
  return at;
}

/** Reads one byte. */
export function readByte(r: Reader): number {
  return r.view.getUint8(take(r, 1));
}

/**
 * Returns the error for a run of fixed-size values, starting at at, that the input cuts short.
 * The values share one bounds check, so this finds the first that does not fit. run lists
 * each one's path and size, as in ".ID:4 .Pos.X:4".
 */
export function truncatedRun(r: Reader, at: number, run: string): WireError {
  let size = 0;
  let field = "";
  for (const value of run.split(" ")) {
    at += size;
    size = Number(value.slice(-1));
    field = value.slice(0, -2);
    if (at + size > r.end) break;
  }
  return truncated(r, at, size, field);
}

/** Reads a varint of up to 32 bits that usually takes one byte, such as a count. */
export function readUvarint(r: Reader): number {
  const first = r.view.getUint8(r.at);
  if (first >= 0x80 || r.at >= r.end) return readVarintBits(r) >>> 0;
  r.at++;
  return first;
}

/**
 * Reads a varint of up to 32 bits as an int32. The length of a field's varint is hard for the
 * processor to predict, so this loads four bytes at once and finds the end with no loop.
 * tooWide is the cause to give if it has more bits.
 */
export function readVarintBits(r: Reader, tooWide: Cause = "malformed"): number {
  const word = r.view.getInt32(r.at, true);
  const lastBytes = ~word & 0x80808080; // the top bit of each byte that could end a varint
  const mask = lastBytes ^ (lastBytes - 1); // every bit up to the first of those
  const next = r.at + 4 - (Math.clz32(mask) >> 3);
  if (lastBytes === 0 || next > r.end) return readVarintByBytes(r, tooWide);
  r.at = next;
  const bits = word & mask;
  return (bits & 0x7f) | ((bits >> 1) & 0x3f80) | ((bits >> 2) & 0x1fc000) | ((bits >> 3) & 0xfe00000);
}

function readVarintByBytes(r: Reader, tooWide: Cause): number {
  let value = 0;
  for (let at = r.at, shift = 0; at < r.end; at++, shift += 7) {
    const byte = r.view.getUint8(at);
    if (shift === 28 && byte > 0x0f) throw new WireError(tooWide, r.at, "varint is wider than 32 bits");
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      r.at = at + 1;
      return value;
    }
  }
  throw truncated(r, r.at, r.end - r.at + 1);
}

function readFixedCount(r: Reader, form: CountForm): number {
  const width = countWidth(form);
  const at = take(r, width);
  if (width === 1) return r.view.getUint8(at);
  return width === 2 ? r.view.getUint16(at, form === COUNT16) : r.view.getInt32(at, form === COUNT32);
}

/**
 * Reads a count that is safe to loop over: it is within limit, and the bytes left can
 * hold that many elements of minSize bytes.
 */
export function readCount(r: Reader, form: CountForm, limit: number, minSize: number): number {
  const at = r.at;
  const count = form === COUNT ? readUvarint(r) : readFixedCount(r, form);
  if (count < 0 || count > limit || count * minSize > r.end - r.at) throw badCount(r, at, count, limit, minSize);
  return count;
}

/** Returns the error for a count that readCount would refuse. r.at must be just after the count. */
export function badCount(r: Reader, at: number, count: number, limit: number, minSize: number): WireError {
  if (count < 0 || count > MAX_COUNT) return new WireError("malformed", at, `a count of ${count} is negative or over 31 bits`);
  if (count > limit) return new WireError("too large", at, `a count of ${count} is over the limit of ${limit}`);
  return new WireError("truncated", at, `a count of ${count} needs ${count * minSize} bytes but only ${r.end - r.at} are left`);
}

/** Throws the error for input that ends before the byte which says whether an optional value is there. */
export function noPresenceByte(r: Reader): never {
  throw truncated(r, r.at, 1);
}

/**
 * Reads the number and the length of a union's variant, and returns the number, which is 0
 * for null. It moves r.end to the end of the variant, and the caller must restore it.
 */
export function enterVariant(r: Reader): number {
  const variant = readUvarint(r);
  const size = variant === 0 ? 0 : readCount(r, COUNT, MAX_COUNT, 1);
  r.end = r.at + size;
  return variant;
}
