import { copyBytes } from "./bytes.ts";
import { type Cause, WireError, typeName } from "./errors.ts";
import { COUNT, COUNT16, COUNT32, type CountForm, MAX_COUNT, countWidth } from "./forms.ts";
import { utf8Encoder } from "./host.ts";

/**
 * A Uint8Array on an ordinary ArrayBuffer, as WebSocket.send wants. From TypeScript 5.7
 * on that is Uint8Array<ArrayBuffer>, which earlier versions cannot parse.
 */
export type Bytes = ReturnType<typeof Uint8Array.of>;

/** The output, in a buffer that grows. Growing replaces bytes and view, so read those only after calling reserve. */
export interface Writer {
  bytes: Bytes;
  view: DataView;
  at: number;
  /** Where an error's offset counts from: the start of a message, a variant or a listed value. */
  origin: number;
  /** The extension lists of the content that is being written, by ID. */
  lists: (Writer | undefined)[] | undefined;
  /** In an extension's list, the number of values, and how many of them are null. */
  count: number;
  nulls: number;
  /** How many of the variants and bodies around the current value are counted. */
  depth: number;
}

// Buffers are slow to allocate, so a few are kept. There can be several in use: one for
// each extension list, and more if a getter in the value encodes another message.
const MAX_IDLE_WRITERS = 16;
const MAX_IDLE_CAPACITY = 1048576;
const idleWriters: Writer[] = [];

/** Returns an empty Writer, to be given back with releaseWriter. */
export function takeWriter(): Writer {
  return idleWriters.pop() ?? newWriter(1024);
}

function newWriter(capacity: number): Writer {
  utf8Encoder(); // Only some texts need it, so a host that has none would otherwise fail only now and then.
  const bytes = new Uint8Array(capacity);
  return { bytes, view: new DataView(bytes.buffer), at: 0, origin: 0, lists: undefined, count: 0, nulls: 0, depth: 0 };
}

/** Keeps w for a later takeWriter. */
export function releaseWriter(w: Writer): void {
  if (w.bytes.length > MAX_IDLE_CAPACITY || idleWriters.length >= MAX_IDLE_WRITERS) return;
  w.at = 0;
  w.origin = 0;
  w.count = 0;
  w.nulls = 0;
  w.depth = 0;
  w.lists = undefined;
  idleWriters.push(w);
}

/** Adds size bytes and returns where they start. They hold data from earlier messages, so the caller must set every one. */
export function reserve(w: Writer, size: number): number {
  const at = w.at;
  if (size > w.bytes.length - at) grow(w, size);
  w.at = at + size;
  return at;
}

function grow(w: Writer, size: number): void {
  if (w.at + size >= MAX_COUNT) throw refusal(w, w.at, "too large", "a message must be under 2 GiB");
  const capacity = Math.min(Math.max(2 * w.bytes.length, w.at + size), MAX_COUNT - 1);
  const bytes = new Uint8Array(capacity);
  bytes.set(w.bytes);
  w.bytes = bytes;
  w.view = new DataView(bytes.buffer);
}

/** Returns the error for a value that would have started at w.bytes[at]. */
export function refusal(w: Writer, at: number, cause: Cause, reason: string, field = ""): WireError {
  return new WireError(cause, at - w.origin, reason, field);
}

/** Returns the error for a value that is not of the wanted type. */
export function wrongType(w: Writer, at: number, value: unknown, wanted: string, field = ""): WireError {
  return refusal(w, at, "malformed", `needs ${wanted}, not ${typeName(value)}`, field);
}

/**
 * Returns a retired field's value: a zero to write, or one that was read to be dropped. Without
 * this call, compilers and linters would object that the zero's checks and the read are needless.
 */
export function retired<T>(value: T): T {
  return value;
}

/** Writes the low 8 bits of byte. */
export function writeByte(w: Writer, byte: number): void {
  if (w.at === w.bytes.length) grow(w, 1);
  w.bytes[w.at++] = byte;
}

/** Writes bytes with no count. */
export function writeRaw(w: Writer, bytes: Uint8Array): void {
  const size = bytes.length;
  const at = reserve(w, size);
  if (size > 0) w.bytes.set(bytes, at);
}

/** Writes all that another Writer holds. */
export function writeFrom(w: Writer, source: Writer): void {
  const at = reserve(w, source.at);
  copyBytes(w.bytes, at, source.bytes, 0, source.at);
}

/** Writes the low 32 bits of value as a varint. */
export function writeUvarint(w: Writer, value: number): void {
  if (w.bytes.length - w.at < 5) grow(w, 5);
  w.at = setUvarint(w.view, w.at, value);
}

/** Puts a varint in view, touches no byte after it, and returns where it ends. */
function setUvarint(view: DataView, at: number, value: number): number {
  for (; value >>> 7 !== 0; value >>>= 7) view.setUint8(at++, value | 0x80);
  view.setUint8(at, value);
  return at + 1;
}

/** Checks the length of a value that starts at w.bytes[at]. */
export function checkLimit(w: Writer, at: number, length: number, limit: number): void {
  if (length > limit) throw refusal(w, at, "too large", `a length of ${length} is over the limit of ${limit}`);
}

/** Writes the length of bytes, a list or a map. */
export function writeCount(w: Writer, count: number, form: CountForm, limit: number): void {
  checkLimit(w, w.at, count, limit);
  if (form === COUNT) writeUvarint(w, count);
  else setFixedCount(w, reserve(w, countWidth(form)), count, form);
}

function setFixedCount(w: Writer, at: number, count: number, form: CountForm): void {
  const width = countWidth(form);
  if (width === 1) w.view.setUint8(at, count);
  else if (width === 2) w.view.setUint16(at, count, form === COUNT16);
  else w.view.setInt32(at, count, form === COUNT32);
}

/** Leaves room for a count of the bytes that follow, and returns where those start. */
export function beginCounted(w: Writer, form: CountForm): number {
  reserve(w, form === COUNT ? 1 : countWidth(form));
  return w.at;
}

/** Fills in the count of the bytes from start on, and moves them if it needs more room. */
export function endCounted(w: Writer, start: number, form: CountForm): void {
  const size = w.at - start;
  if (form !== COUNT) {
    setFixedCount(w, start - countWidth(form), size, form);
    return;
  }
  if (size >= 0x80) {
    const extra = Math.floor((31 - Math.clz32(size)) / 7);
    reserve(w, extra);
    w.bytes.copyWithin(start + extra, start, start + size);
  }
  setUvarint(w.view, start - 1, size);
}

/** Writes a variant's number, and makes the offsets of errors count from the start of its content, as in Go. */
export function beginVariant(w: Writer, variant: number): void {
  writeUvarint(w, variant);
  w.origin = beginCounted(w, COUNT);
}

/** Ends a union's variant, and restores the origin that w had before it. */
export function endVariant(w: Writer, outerOrigin: number): void {
  endCounted(w, w.origin, COUNT);
  w.origin = outerOrigin;
}

/** Returns the error for a union's value whose $type names none of its variants. */
export function unknownVariant(w: Writer, union: string): WireError {
  return refusal(w, w.at, "malformed", `needs a $type that names a variant of ${union}`);
}
