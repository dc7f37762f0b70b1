import { within } from "./errors.ts";
import { skipArea } from "./extensions.ts";
import { type Reader, startReading } from "./reader.ts";
import { type Bytes, type Writer, releaseWriter, reserve, takeWriter } from "./writer.ts";

/** Turns values of type T into a message's content, and back. Each generated message is both a type and a codec. */
export interface Codec<T> {
  /** The name of the Go type, with which an error's field starts. */
  readonly name: string;
  /**
   * Returns new bytes, on an ArrayBuffer of their own. A Map is written in the order of insertion.
   * It never wraps or converts a value, but throws a WireError with one of two causes:
   *
   * - "too large": a number outside its field's range, even a float32's; a time outside the years
   *   1 to 9999; a length over its limit. A string's limit counts bytes of UTF-8.
   * - "malformed": the wrong type, including undefined for null; a fraction or NaN for an integer;
   *   an invalid Date; an array of the wrong length; half of a surrogate pair, as slice can leave
   *   of an emoji.
   */
  readonly encode: (value: T) => Bytes;
  /**
   * Returns a new value that shares no memory with bytes. It throws a WireError if they are bad.
   *
   * Text that is not UTF-8 reads as U+FFFD. If that makes two keys of a map equal, the later value
   * is kept. A time is rounded down to a millisecond, so one that is sent back may differ from the
   * original. A duration is in milliseconds, and is exact to the nanosecond up to about 26 days.
   */
  readonly decode: (bytes: Uint8Array) => T;
  /** Only for the runtime: the generated functions behind encode and decode, and the owner of the type's Protocol. */
  readonly generated: { readonly read: (r: Reader) => T; readonly write: (w: Writer, value: T) => void; readonly owner: object };
}

/** A codec with the Class and Flag under which its content is sent. */
export interface Message<T> extends Codec<T> {
  readonly Class: number;
  readonly Flag: number;
}

/** A request that is answered with a Reply. */
export interface Call<T, Reply> extends Message<T> {
  readonly reply: Codec<Reply>;
}

/** One version of a protocol, for a server to compare with its own. The generated file exports it as protocol. */
export interface Protocol {
  /** The name of each message, by its Class times 256 plus its Flag. */
  readonly names: Readonly<Record<number, string>>;
  /** The messages that may be lost, by the same numbers. */
  readonly unreliable?: readonly number[];
  /** The layout of every message, in hex. */
  readonly fingerprint: string;
  /** The hash of the fingerprint, in hex, which is sent first. The server asks for the fingerprint only if its own hash differs. */
  readonly digest: string;
  /**
   * Only for the runtime: an object that this protocol shares with its own types, and with no others.
   * If either pointed to the other, a bundler could not drop what a program does not use.
   */
  readonly owner: object;
}

/** Makes a codec from the generated functions that read and write its content. */
export function codec<T>(owner: object, name: string, read: (r: Reader) => T, write: (w: Writer, value: T) => void): Codec<T> {
  const made: Codec<T> = {
    name,
    encode: (value) => encodeAfter(made, value, 0),
    decode: (bytes) => decodePart(made, bytes),
    generated: { read, write, owner },
  };
  return made;
}

/** Is encode, but leaves headerSize bytes before the content for the caller to fill in. */
export function encodeAfter<T>(type: Codec<T>, value: T, headerSize: number): Bytes {
  const w = takeWriter();
  try {
    reserve(w, headerSize);
    w.origin = headerSize;
    type.generated.write(w, value);
    return w.bytes.slice(0, w.at);
  } catch (error) {
    throw within(error, type.name);
  } finally {
    releaseWriter(w);
  }
}

/** Is decode, for the bytes from start to end. A subarray would take as long to make as a small message does to decode. */
export function decodePart<T>(type: Codec<T>, bytes: Uint8Array, start?: number, end?: number): T {
  try {
    const r = startReading(bytes, start, end);
    const value = type.generated.read(r);
    skipArea(r);
    return value;
  } catch (error) {
    throw within(error, type.name);
  }
}

/** Gives a codec its Class and Flag. */
export function message<T>(Class: number, Flag: number, content: Codec<T>): Message<T> {
  return { ...content, Class, Flag };
}

/** Gives a request's codec its Class, its Flag and the codec of its reply, which may come later in the generated file. */
export function call<T, Reply>(Class: number, Flag: number, content: Codec<T>, reply: () => Codec<Reply>): Call<T, Reply> {
  // Beside a spread, a compiler for an older target would run the getter at once.
  const { name, encode, decode, generated } = content;
  return {
    name, encode, decode, generated, Class, Flag,
    get reply() {
      return reply();
    },
  };
}
