// Control messages are those that a client and a server exchange by themselves: the handshake,
// pings, the envelopes of calls, acknowledgements of snapshots, the resuming of sessions, and datagrams.

import { WireError, within } from "../codecs/errors.ts";
import { type Reader, readByte, readUvarint, startReading, take } from "../codecs/reader.ts";
import { readString } from "../codecs/text.ts";
import { type Bytes, releaseWriter, takeWriter, writeUvarint } from "../codecs/writer.ts";
import { HEADER_SIZE, putRoute, putUint32, routeOf, shortHeader, withHeader } from "./framing.ts";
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
const PONG = 0xff07;
export const CALL = 0xff08;
export const REPLY = 0xff09;
export const FAILURE = 0xff0a;
export const CANCEL = 0xff0b;
const ACK = 0xff10;
const RESUME = 0xff11;
export const RESUMED = 0xff12;
const LEAVE = 0xff13;
export const DATAGRAMS = 0xff14;
export const DATAGRAM_STATE = 0xff15;
export const CHALLENGE = 0xff16;
export const PROOF = 0xff17;
export const AFTER = 0xff18;
export const UNRELIABLE = 0xff19;
export const AFTER_INPUT = 0xff1a;

export const CONTROL_VERSION = 3;

// The bits of a Hello's features, which ask for a session that can resume, and for datagrams.
export const CAN_RESUME = 1;
export const CAN_WEB_TRANSPORT = 4;

const SECRET_SIZE = 16;

/** The size of an Ack, with its header. */
export const ACK_SIZE = 12;

/** A Call, an Unreliable and an AfterInput are envelopes. Before their message's content they have a header, a uint32 and its route. */
export const ENVELOPE_SIZE = 12;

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
  /** It is undefined if the session cannot resume. */
  readonly session: SessionTerms | undefined;
}

/** What it takes to resume a session. */
export interface SessionTerms {
  /** The milliseconds for which the server waits. */
  readonly window: number;
  readonly secret: readonly number[];
}

/** Where a client may send datagrams, and how it marks them as its own. */
export interface DatagramOffer {
  readonly id: number;
  readonly tag: readonly number[];
  readonly url: string;
  /** It is empty if the host can check the certificate by itself. */
  readonly certificateHash: Bytes;
}

function bytesOfHex(hex: string): number[] {
  return Array.from({ length: hex.length / 2 }, (_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}

/** Returns a little-endian uint32. */
export function uint32Bytes(value: number): number[] {
  return [value & 0xff, (value >>> 8) & 0xff, (value >>> 16) & 0xff, value >>> 24];
}

/** Returns bytes after their count. */
function withCount(bytes: readonly number[]): number[] {
  const w = takeWriter();
  writeUvarint(w, bytes.length);
  // Babel's loose mode would spread a Uint8Array as one element.
  const count = Array.from(w.bytes.subarray(0, w.at));
  releaseWriter(w);
  return count.concat(bytes);
}

function controlMessage(route: number, content: readonly number[]): Bytes {
  const bytes = new Uint8Array(HEADER_SIZE + content.length);
  bytes.set(content, HEADER_SIZE);
  return withHeader(bytes, route);
}

/** Returns a Hello for a digest in hex. */
export function helloMessage(digest: string, features: number, credentials: readonly number[]): Bytes {
  const mark = Array.from("GWIR", (char) => char.charCodeAt(0));
  const wishes = features !== 0 || credentials.length > 0 ? uint32Bytes(features) : [];
  const proof = credentials.length > 0 ? withCount(credentials) : [];
  return controlMessage(HELLO, [...mark, CONTROL_VERSION, ...bytesOfHex(digest), ...wishes, ...proof]);
}

/** Returns a Fingerprint for a fingerprint in hex. */
export function fingerprintMessage(fingerprint: string): Bytes {
  return controlMessage(FINGERPRINT, withCount(bytesOfHex(fingerprint)));
}

/** Returns an Ack for the snapshot of that route and sequence number. */
export function ackMessage(route: number, sequence: number): Bytes {
  return controlMessage(ACK, [route >>> 8, route & 0xff, ...uint32Bytes(sequence)]);
}

/** Returns that Ack in the short form of datagrams. */
export function shortAck(route: number, sequence: number): number[] {
  return [...shortHeader(ACK, ACK_SIZE - HEADER_SIZE), route >>> 8, route & 0xff, ...uint32Bytes(sequence)];
}

/** Returns a Pong. In a session, it has the count of the bytes that have been received, and from version 3 on, our clock. */
export function pongMessage(stamp: number, received: number | undefined, clock?: number): Bytes {
  if (clock === undefined) return controlMessage(PONG, uint32Bytes(stamp).concat(received === undefined ? [] : uint32Bytes(received)));
  const pong = controlMessage(PONG, [...uint32Bytes(stamp), ...uint32Bytes(received ?? 0), ...uint32Bytes(0), ...uint32Bytes(0)]);
  new DataView(pong.buffer).setFloat64(pong.length - 8, clock, true);
  return pong;
}

/** Returns a Cancel for the call with that ID. */
export function cancelMessage(id: number): Bytes {
  return controlMessage(CANCEL, uint32Bytes(id));
}

/** Returns a Resume. */
export function resumeMessage(secret: readonly number[], received: number): Bytes {
  return controlMessage(RESUME, [...secret, ...uint32Bytes(received)]);
}

/** Returns a Leave. */
export function leaveMessage(): Bytes {
  return controlMessage(LEAVE, []);
}

/** Makes bytes into an envelope, and returns them. They hold a content of that route after ENVELOPE_SIZE spare bytes. */
export function withEnvelope(bytes: Bytes, envelope: typeof CALL | typeof UNRELIABLE, number: number, route: number): Bytes {
  putUint32(bytes, HEADER_SIZE, number);
  putRoute(bytes, HEADER_SIZE + 4, route);
  return withHeader(bytes, envelope);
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

function nextRoute(r: Reader): number {
  return routeOf(readByte(r), readByte(r));
}

function nextBytes(r: Reader): Bytes {
  const start = take(r, readUvarint(r));
  return r.bytes.slice(start, r.at);
}

function optionalUint32(r: Reader): number | undefined {
  return r.end - r.at >= 4 ? nextUint32(r) : undefined;
}

function optionalSessionTerms(r: Reader): SessionTerms | undefined {
  if (r.end - r.at < 4 + SECRET_SIZE) return undefined;
  const window = nextUint32(r);
  const secret = Array.from({ length: SECRET_SIZE }, () => readByte(r));
  return window === 0 ? undefined : { window, secret };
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
    const sendLimit = optionalUint32(r) ?? 0;
    const session = optionalSessionTerms(r);
    if (version === 0 || interval === 0) throw new WireError("malformed", 0, "its version or its interval is 0");
    return { version, limit, interval, patience, sendLimit, session };
  });
}

/** Reads a Goodbye. */
export function readGoodbye(content: Uint8Array): PeerError {
  return readControl("Goodbye", content, nextReason);
}

/** Reads a Ping. It may have the count of the bytes that the server has received, and what to add to our clock, or else 0. */
export function readPing(content: Uint8Array): { stamp: number; rttMicros: number; received: number | undefined; clockOffset: number } {
  return readControl("Ping", content, (r) => ({
    stamp: nextUint32(r),
    rttMicros: nextUint32(r),
    received: optionalUint32(r),
    clockOffset: r.end - r.at >= 8 ? r.view.getFloat64(r.at, true) : 0,
  }));
}

/** Reads a Datagrams. On WebTransport, the tag of our datagrams is the start of the keys. */
export function readDatagrams(content: Uint8Array): DatagramOffer {
  return readControl("Datagrams", content, (r) => {
    const id = nextUint32(r);
    nextUint32(r); // the port for UDP
    return { id, tag: Array.from(nextBytes(r).subarray(0, 10)), url: readString(r), certificateHash: nextBytes(r) };
  });
}

/** Reads a DatagramState, and returns whether the path is up. */
export function readDatagramState(content: Uint8Array): boolean {
  return readControl("DatagramState", content, readByte) !== 0;
}

/** Reads an After. */
export function readAfter(content: Uint8Array): { route: number; sequence: number } {
  return readControl("After", content, (r) => ({ route: nextRoute(r), sequence: nextUint32(r) }));
}

/** Reads an Unreliable, whose number is an order, or an AfterInput, whose number is the last input. */
export function readEnvelope(envelope: number, content: Uint8Array): { number: number; route: number; inner: Uint8Array } {
  const size = ENVELOPE_SIZE - HEADER_SIZE;
  const name = envelope === UNRELIABLE ? "Unreliable" : "AfterInput";
  return readControl(name, content.subarray(0, size), (r) => ({ number: nextUint32(r), route: nextRoute(r), inner: content.subarray(size) }));
}

/** Reads a Resumed, and returns the server's count. */
export function readResumed(content: Uint8Array): number {
  return readControl("Resumed", content, nextUint32);
}

/** Reads a Reply or a Failure. The result is the reply's content, or the server's reason. */
export function readAnswer(route: number, content: Uint8Array): { id: number; result: Uint8Array | PeerError } {
  if (route === FAILURE) return readControl("Failure", content, (r) => ({ id: nextUint32(r), result: nextReason(r) }));
  return { id: readControl("Reply", content.subarray(0, 4), nextUint32), result: content.subarray(4) };
}
