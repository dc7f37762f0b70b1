import { type Call, type Message, type Protocol, decodePart, encodeAfter } from "../codecs/codec.ts";
import { WireError, isBytes } from "../codecs/errors.ts";
import { needsPolyfill, utf8Decoder, utf8Encoder } from "../codecs/host.ts";
import type { Immutable, Replica, SnapshotType } from "../codecs/snapshot_type.ts";
import type { Bytes } from "../codecs/writer.ts";
import { type WaitOptions, checkTimeout } from "./calls.ts";
import { Connection } from "./connection.ts";
import { CALL, ENVELOPE_SIZE, withEnvelope } from "./control.ts";
import { HEADER_SIZE, routeOf, withHeader } from "./framing.ts";
import { type ContentDecoder, Handlers } from "./handlers.ts";
import { PeerError, cancellation } from "./reasons.ts";
import type { SocketSource } from "./socket.ts";

/** A message that is neither a call's request nor a snapshot. */
export type OneWay<T> = Message<T> & { readonly reply?: never; readonly newReplica?: never };

/** A Client's settings. */
export interface ClientOptions {
  /**
   * What the server's join sees of this player, such as a token. A string is sent as UTF-8. The limit
   * is 8 KiB. If join refuses them, connect rejects with the reason "kicked".
   */
  readonly credentials?: Uint8Array | string | undefined;
  /**
   * The largest content of a message from the server, in bytes. It may be Infinity. The default is
   * the most that the server says it may send, and at least 1 MiB.
   */
  readonly maxReadSize?: number | undefined;
}

/**
 * One connection to a server of gamewire's stream/peer, over WebSocket. Add its handlers before
 * you connect, so that nothing which the server sends on joining is missed. Messages and replies
 * reach your code in the order of arrival, and the end comes last.
 *
 * If the server has a ResumeWindow, a socket that breaks or falls silent is replaced, and the
 * session carries on with nothing lost. To connect again after the end, make a new Client.
 *
 * If the server has WebDatagrams and the host has WebTransport, snapshots and unreliable messages
 * travel in datagrams for as long as those get through.
 *
 * A tab in the background stays connected. One that the browser freezes resumes when it wakes, or
 * else finds that the connection has ended as "expired", "lost" or "idle".
 */
export class Client {
  /** Resolves with the reason when the connection ends, after the last handler, or when it could not be made. It never rejects. */
  readonly closed: Promise<PeerError>;

  private readonly protocol: Protocol;
  private readonly connection: Connection;
  private readonly credentials: readonly number[];

  /** Takes the protocol that the generated file exports. */
  constructor(protocol: Protocol, { credentials = "", maxReadSize }: ClientOptions = {}) {
    if (maxReadSize !== undefined && !(maxReadSize > 0)) throw new RangeError(`maxReadSize must be over 0, not ${maxReadSize}`);
    checkHost();
    this.protocol = protocol;
    this.credentials = copyCredentials(credentials);
    this.connection = new Connection(protocol, maxReadSize);
    this.closed = this.connection.closed;
  }

  /** Whether the handshake is done and the connection has not ended, so that send and call may be used. It stays true while reconnecting. */
  get connected(): boolean {
    return this.connection.welcome !== undefined && this.connection.endReason === undefined;
  }

  /** Whether the socket has broken, and the client is dialling for another. What is sent meanwhile arrives once the session has resumed. */
  get reconnecting(): boolean {
    return this.connection.reconnecting;
  }

  /** The smoothed round-trip time in milliseconds. It is 0 for the first round trip or two. */
  get rtt(): number {
    return this.connection.rtt;
  }

  /** How many of the server's messages had no handler here, or a value that does not fit, as when it has a newer protocol. */
  get skipped(): number {
    return this.connection.dispatcher.skipped;
  }

  /**
   * The time on the server's clock now, in milliseconds since 1970. It is right to within half of the
   * difference between the delays of the two directions, and is undefined for the first round trip or two.
   */
  get serverTime(): number | undefined {
    return this.connection.serverTime;
  }

  /** What the server had given Conn.SetLastInput when it broadcast the newest snapshot, or 0. Read it in that snapshot's handler. */
  get lastInput(): number {
    return this.connection.dispatcher.lastInput;
  }

  /** Whether snapshots and unreliable messages now travel in datagrams. It is false while they travel on the WebSocket, and while reconnecting. */
  get usesDatagrams(): boolean {
    return !this.reconnecting && (this.connection.path?.inUse ?? false);
  }

  /** How many datagrams were dropped because they were repeated, far too late or of a wrong size. */
  get droppedDatagrams(): number {
    return this.connection.path?.dropped ?? 0;
  }

  /**
   * Connects to a ws: or wss: URL. It resolves once the server has accepted this version of the
   * protocol and any credentials, and otherwise rejects with a PeerError, after 10 seconds at most
   * by default. A Client connects only once.
   *
   * Node 20 has no global WebSocket, so there pass a function that makes one of the ws package. It
   * is called again for each try to resume. A socket that is passed by itself cannot resume.
   */
  connect(server: SocketSource, options: WaitOptions = {}): Promise<void> {
    return this.connection.connect(server, this.credentials, options);
  }

  /**
   * Tells handler when the client starts to reconnect, with true, and when it has resumed, with
   * false, until the returned function is called. If it cannot resume, closed resolves instead.
   */
  onReconnecting(handler: (reconnecting: boolean) => void): () => void {
    checkHandler({ name: "onReconnecting" }, handler);
    return this.connection.reconnectingListeners.add(handler);
  }

  /**
   * Passes each such message to handler, which may keep it, until the returned function is
   * called. What a handler throws is reported as uncaught, as for an event listener, and the
   * connection goes on.
   */
  on<T>(type: OneWay<T>, handler: (value: NoInfer<T>) => void): () => void {
    const route = this.routeFor(type, "message");
    checkHandler(type, handler);
    return this.handlersOf(route, (bytes, start, end) => {
      try {
        return decodePart(type, bytes, start, end);
      } catch (error) {
        if (!(error instanceof WireError) || error.cause !== "too large") throw error;
        this.connection.dispatcher.skipped++; // the server's version has a wider varint or a higher max
        return undefined;
      }
    }).add(handler);
  }

  /**
   * Is like on, for a snapshot type. Each snapshot is applied to this connection's replica and
   * acknowledged, and then handler gets the state. It can ask the replica what went and came.
   * Handle those in that order: after a move to another room, a key may be in both.
   *
   * States share their unchanged parts, so copy a list before you sort it. Keyed lists are in key order.
   */
  onSnapshot<T, Lists>(
    type: SnapshotType<T, Lists>,
    handler: NoInfer<(value: Immutable<T>, replica: Omit<Replica<T, Lists>, "apply">) => void>,
  ): () => void {
    const route = this.routeFor(type, "snapshot");
    checkHandler(type, handler);
    let replica: Replica<T, Lists> | undefined;
    const handlers = this.handlersOf(route, (bytes, start, end) => {
      replica ??= type.newReplica();
      const outcome = replica.apply(bytes.subarray(start, end));
      if (outcome !== "applied" || replica.value === undefined) return undefined;
      this.connection.dispatcher.applied(route, replica.sequence);
      return { value: replica.value, replica };
    });
    return handlers.add((applied) => handler(applied.value, applied.replica));
  }

  /**
   * Encodes value and queues it. A value that cannot be encoded, or is over the server's limit,
   * throws a WireError, and the connection goes on. Once the connection has ended, it throws the
   * PeerError that closed resolves with, so check connected first.
   */
  send<T>(type: OneWay<T>, value: NoInfer<T>): void {
    const route = this.routeFor(type, "message");
    const { path } = this.connection;
    if (path && this.protocol.unreliable?.includes(route)) this.connection.writeUnreliable(path, route, this.encode(type, value, ENVELOPE_SIZE));
    else this.connection.write(withHeader(this.encode(type, value, HEADER_SIZE), route));
    if (this.connection.endReason) throw this.connection.endReason; // this message overfilled the queue
  }

  /**
   * Sends a request and resolves with its reply. It rejects with a PeerError if the server fails
   * the call, the connection ends, or the wait does, which by default is after 30 seconds. A call
   * that was given up may still take effect. A request or a reply that is bad or too large
   * rejects with a WireError, and the connection goes on.
   */
  call<T, Reply>(type: Call<T, Reply>, request: NoInfer<T>, options: WaitOptions = {}): Promise<Reply> {
    try {
      const route = this.routeFor(type, "call");
      const bytes = this.encode(type, request, ENVELOPE_SIZE);
      checkTimeout(options.timeout);
      if (options.signal?.aborted) throw cancellation(options.signal, type.name);
      const { calls } = this.connection;
      const id = calls.nextID();
      const reply = calls.wait(id, type.name, type.reply, options);
      this.connection.write(withEnvelope(bytes, CALL, id, route));
      return reply;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Ends the connection after what has been sent. Pending calls fail, and no further handler runs. */
  close(): void {
    const detail = this.reconnecting ? "while reconnecting, so the last messages may not have arrived" : "";
    this.connection.end(new PeerError("closed", detail));
  }

  /**
   * Checks that type may be used in that way, and returns its route. The compiler cannot tell
   * a message of another protocol from one of ours, and the server would misread it.
   */
  private routeFor<T>(type: Message<T>, usedAs: keyof typeof ADVICE): number {
    const route = routeOf(type.Class, type.Flag);
    const isOurs = type.generated.owner === this.protocol.owner && this.protocol.names[route] === type.name;
    if (!isOurs) throw new TypeError(`${type.name} is not a message of this client's protocol`);
    const kind = "reply" in type ? "call" : "newReplica" in type ? "snapshot" : "message";
    if (kind !== usedAs) throw new TypeError(`${type.name} ${ADVICE[kind]}`);
    return route;
  }

  /** Checks that value may be sent now, and returns it encoded, after headerSize spare bytes. */
  private encode<T>(type: Message<T>, value: T, headerSize: number): Bytes {
    const { welcome, endReason } = this.connection;
    if (endReason) throw endReason;
    if (!welcome) throw new Error(`cannot send ${type.name} before connect has resolved`);
    const bytes = encodeAfter(type, value, headerSize);
    const size = bytes.length - HEADER_SIZE;
    if (size > welcome.limit) throw new WireError("too large", 0, `${size} bytes are over the server's limit of ${welcome.limit}`, type.name);
    return bytes;
  }

  /** Returns a route's handlers. They share one decoder, which is the first that is given for the route. */
  private handlersOf<T>(route: number, decode: ContentDecoder<T>): Handlers<T> {
    const { receivers } = this.connection.dispatcher;
    if (!receivers.has(route)) receivers.set(route, new Handlers(decode));
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a route has one type, as routeFor has checked.
    return receivers.get(route) as Handlers<T>;
  }
}

/** Throws if the host lacks a global, which would otherwise show only in the middle of a game. */
function checkHost(): void {
  utf8Decoder();
  utf8Encoder();
  if (typeof performance !== "object") throw needsPolyfill("performance.now(), in milliseconds");
  if (typeof queueMicrotask !== "function") throw needsPolyfill("queueMicrotask");
}

const MAX_CREDENTIALS_SIZE = 8192;

/** Returns the bytes of credentials. Its errors never quote them. */
function copyCredentials(credentials: Uint8Array | string): number[] {
  const bytes = typeof credentials === "string" ? utf8Encoder().encode(credentials) : credentials;
  if (!isBytes(bytes)) throw new TypeError("credentials must be a string or a Uint8Array");
  if (bytes.length > MAX_CREDENTIALS_SIZE) throw new RangeError(`credentials may have ${MAX_CREDENTIALS_SIZE} bytes, not ${bytes.length}`);
  return Array.from(bytes);
}

/** Gives a program that is not type-checked its error at once, and not when a message arrives. */
function checkHandler(type: { readonly name: string }, handler: unknown): void {
  if (typeof handler !== "function") throw new TypeError(`the handler for ${type.name} must be a function`);
}

/** How each kind of message is used, for the error when it is used as another. */
const ADVICE = {
  message: "is a plain message, so use send or on",
  call: "is a request, so use call",
  snapshot: "is a snapshot, which only a server sends, so use onSnapshot",
};
