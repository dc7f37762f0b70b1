// Control messages are those that a client and a server exchange by themselves: the handshake,
// pings, the envelopes of calls, and acknowledgements of snapshots.

import { WireError, within } from "../codecs/errors.ts";
import { type Reader, readByte, startReading, take } from "../codecs/reader.ts";
import { readString } from "../codecs/text.ts";
import { type Bytes, releaseWriter, takeWriter, writeUvarint } from "../codecs/writer.ts";
import { HEADER_SIZE, putRoute, putUint32, withHeader } from "./framing.ts";
import { type PeerError, serverError } from "./reasons.ts";

// The routes of control messages, as gamewire's docs/wire-formats.md gives them. Their
// Class is 255, and the low byte is the Flag.
export const CONTROL_CLASS = 255;
export const HELLO = 0xff01;
export const QUERY = 0xff02;
const FINGERPRINT = 0xff03;
export const WELCOME = 0xff04;
export const GOODBYE = 0xff05;
export const PING = 0xff06;
export const PONG = 0xff07;
const CALL = 0xff08;
export const REPLY = 0xff09;
export const FAILURE = 0xff0a;
export const CANCEL = 0xff0b;
const ACK = 0xff10;

export const CONTROL_VERSION = 2;

/** The size of an Ack, with its header. */
export const ACK_SIZE = 12;

/** Before its request, a Call has a header, an ID, and the request's Class and Flag. */
export const CALL_HEADER_SIZE = 12;

/** The terms on which a server accepts a client. */
export interface Welcome {
  readonly version: number;
  /** The largest content that the server reads. */
  readonly limit: number;
  /** The milliseconds between keep-alive checks. */
  readonly interval: number;
  /** How many checks in a row may find the server silent, or 0 for any number. */
  readonly patience: number;
  /** The largest content that the server sends, or 0 if it does not say. */
  readonly sendLimit: number;
}

function bytesOfHex(hex: string): number[] {
  return Array.from({ length: hex.length / 2 }, (_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}

/** Returns a control message with size bytes of content. They start with those given, and the rest are zero. */
function controlMessage(route: number, content: readonly number[], size = content.length): Bytes {
  const bytes = new Uint8Array(HEADER_SIZE + size);
  bytes.set(content, HEADER_SIZE);
  return withHeader(bytes, route);
}

/** Returns a Hello for a digest in hex. */
export function helloMessage(digest: string): Bytes {
  const mark = Array.from("GWIR", (char) => char.charCodeAt(0));
  return controlMessage(HELLO, [...mark, CONTROL_VERSION, ...bytesOfHex(digest)]);
}

/** Returns a Fingerprint for a fingerprint in hex. */
export function fingerprintMessage(fingerprint: string): Bytes {
  const w = takeWriter();
  writeUvarint(w, fingerprint.length / 2);
  // Babel's loose mode would spread a Uint8Array as one element.
  const count = Array.from(w.bytes.subarray(0, w.at));
  releaseWriter(w);
  return controlMessage(FINGERPRINT, count.concat(bytesOfHex(fingerprint)));
}

/** Returns an Ack for the snapshot of that route and sequence number. */
export function ackMessage(route: number, sequence: number): Bytes {
  const bytes = controlMessage(ACK, [], ACK_SIZE - HEADER_SIZE);
  putRoute(bytes, HEADER_SIZE, route);
  putUint32(bytes, HEADER_SIZE + 2, sequence);
  return bytes;
}

/** Returns a control message whose content is one uint32, such as a Pong or a Cancel. */
export function numberMessage(route: number, value: number): Bytes {
  const bytes = controlMessage(route, [], 4);
  putUint32(bytes, HEADER_SIZE, value);
  return bytes;
}

/** Makes bytes into a Call, and returns them. They hold a request of that route after CALL_HEADER_SIZE spare bytes. */
export function withCallHeader(bytes: Bytes, id: number, route: number): Bytes {
  putUint32(bytes, HEADER_SIZE, id);
  putRoute(bytes, HEADER_SIZE + 4, route);
  return withHeader(bytes, CALL);
}

/** Reads a control message's fields. Bytes after them are ignored, so that the format can grow. */
function readControl<T>(name: string, content: Uint8Array, read: (r: Reader) => T): T {
  try {
    return read(startReading(content));
  } catch (error) {
    throw within(error, name);
  }
}

function nextUint32(r: Reader): number {
  return r.view.getUint32(take(r, 4), true);
}

function nextReason(r: Reader): PeerError {
  const reason = readByte(r);
  const text = readString(r);
  return serverError(reason, text);
}

/** Reads a Welcome. */
export function readWelcome(content: Uint8Array): Welcome {
  return readControl("Welcome", content, (r) => {
    const version = readByte(r);
    const limit = nextUint32(r);
    const interval = nextUint32(r);
    const patience = nextUint32(r);
    const sendLimit = r.end - r.at >= 4 ? nextUint32(r) : 0;
    if (version === 0 || interval === 0) throw new WireError("malformed", 0, "its version or its interval is 0");
    return { version, limit, interval, patience, sendLimit };
  });
}

/** Reads a Goodbye. */
export function readGoodbye(content: Uint8Array): PeerError {
  return readControl("Goodbye", content, nextReason);
}

/** Reads a Ping. */
export function readPing(content: Uint8Array): { stamp: number; rttMicros: number } {
  return readControl("Ping", content, (r) => ({ stamp: nextUint32(r), rttMicros: nextUint32(r) }));
}

/** Reads a Reply or a Failure. The result is the reply's content, or the server's reason. */
export function readAnswer(route: number, content: Uint8Array): { id: number; result: Uint8Array | PeerError } {
  if (route === FAILURE) return readControl("Failure", content, (r) => ({ id: nextUint32(r), result: nextReason(r) }));
  return { id: readControl("Reply", content.subarray(0, 4), nextUint32), result: content.subarray(4) };
}
