import { within } from "./errors.ts";
import { skipArea } from "./extensions.ts";
import { type Reader, startReading } from "./reader.ts";
import { type Bytes, type Writer, releaseWriter, takeWriter } from "./writer.ts";

/** Turns values of type T into a message's content, and back. */
export interface Codec<T> {
  /** The name of the Go type, with which an error's field starts. */
  readonly name: string;
  /** Returns new bytes, on an ArrayBuffer of their own. It throws a WireError if value does not fit. */
  readonly encode: (value: T) => Bytes;
  /** Returns a new value that shares no memory with bytes. It throws a WireError if they are bad. */
  readonly decode: (bytes: Uint8Array) => T;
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

/** One version of a protocol, for a server to compare with its own. */
export interface Protocol {
  /** The name of each message, by its Class times 256 plus its Flag. */
  readonly names: Readonly<Record<number, string>>;
  /** The layout of every message, in hex. */
  readonly fingerprint: string;
  /** The hash of the fingerprint, in hex, which is all that equal versions exchange. */
  readonly digest: string;
}

/** Makes a codec from the generated functions that read and write its content. */
export function codec<T>(name: string, read: (r: Reader) => T, write: (w: Writer, value: T) => void): Codec<T> {
  return {
    name,
    encode(value) {
      const w = takeWriter();
      try {
        write(w, value);
        return w.bytes.slice(0, w.at);
      } catch (error) {
        throw within(error, name);
      } finally {
        releaseWriter(w);
      }
    },
    decode(bytes) {
      try {
        const r = startReading(bytes);
        const value = read(r);
        skipArea(r);
        return value;
      } catch (error) {
        throw within(error, name);
      }
    },
  };
}

/** Gives a codec its Class and Flag. */
export function message<T>(Class: number, Flag: number, content: Codec<T>): Message<T> {
  return { ...content, Class, Flag };
}

/** Gives a request's codec its Class, its Flag and the codec of its reply. */
export function call<T, Reply>(Class: number, Flag: number, content: Codec<T>, reply: () => Codec<Reply>): Call<T, Reply> {
  return {
    ...message(Class, Flag, content),
    get reply() {
      return reply();
    },
  };
}
