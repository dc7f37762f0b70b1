import { type WaitOptions, checkWait } from "./calls.ts";
import type { Call, Message, Protocol } from "./codec.ts";
import { Connection } from "./connection.ts";
import { CALL_PREFIX_SIZE, ackMessage, callMessage } from "./control.ts";
import { WireError } from "./errors.ts";
import { framed, routeOf } from "./framing.ts";
import { PeerError } from "./reasons.ts";
import type { Immutable, Replica, SnapshotType } from "./snapshot_replica.ts";
import type { Socket } from "./socket.ts";

/** A message that is neither a call's request nor a snapshot. */
export type OneWay<T> = Message<T> & { readonly reply?: never; readonly newReplica?: never };

/** A Client's settings. */
export interface ClientOptions {
  /** The largest content of a message from the server, in bytes. The default is 1 MiB, and it may be Infinity. */
  readonly maxReadSize?: number | undefined;
}

/**
 * One connection to a server of gamewire's stream/peer. Add its handlers before you
 * connect, so that nothing which the server sends on joining is missed.
 */
export class Client {
  /** Resolves with the reason when the connection ends, after the last handler. It never rejects. */
  readonly closed: Promise<PeerError>;

  private readonly protocol: Protocol;
  private readonly connection: Connection;
  /** The handlers of each route that has had any. */
  private readonly handlers = new Map<number, Handlers<never>>();

  /** Takes the protocol that the generated file exports. */
  constructor(protocol: Protocol, { maxReadSize = 1_048_576 }: ClientOptions = {}) {
    if (!(maxReadSize > 0)) throw new RangeError(`maxReadSize must be over 0, not ${maxReadSize}`);
    this.protocol = protocol;
    this.connection = new Connection(protocol, maxReadSize);
    this.closed = this.connection.closed;
  }

  /** Whether the handshake is done and the connection has not ended, so that send and call may be used. */
  get connected(): boolean {
    return this.connection.welcome !== undefined && this.connection.why === undefined;
  }

  /** The latest round-trip time in milliseconds. It is 0 for the first round trip or two. */
  get rtt(): number {
    return this.connection.rtt;
  }

  /** How many of the server's messages had no handler here, as when it has a newer protocol. */
  get skipped(): number {
    return this.connection.skipped;
  }

  /**
   * Connects to a ws: or wss: URL, or takes over a WebSocket that nothing has used. It
   * resolves once the server has accepted this version of the protocol, and otherwise rejects
   * with a PeerError, after 10 seconds at most by default. A Client connects only once.
   */
  connect(server: string | URL | Socket, options: WaitOptions = {}): Promise<void> {
    return this.connection.connect(server, options);
  }

  /**
   * Passes each such message to handler, which may keep it, until the returned function is
   * called. What a handler throws is reported as uncaught, as for an event listener, and the
   * connection goes on.
   */
  on<T>(type: OneWay<T>, handler: (value: NoInfer<T>) => void): () => void {
    return this.addHandler(this.routeFor(type, "message"), type.name, handler, (deliver) => (content) => deliver(type.decode(content)));
  }

  /**
   * Is like on, for a snapshot type. Each snapshot is applied to this connection's replica and
   * acknowledged, and then handler gets the state. It can ask the replica what came and went.
   */
  onSnapshot<T, Lists>(
    type: SnapshotType<T, Lists>,
    handler: NoInfer<(value: Immutable<T>, replica: Omit<Replica<T, Lists>, "apply">) => void>,
  ): () => void {
    const route = this.routeFor(type, "snapshot");
    return this.addHandler(route, type.name, handler, (deliver) => {
      const replica = type.newReplica();
      return (content) => {
        if (replica.apply(content) !== "applied" || replica.value === undefined) return;
        this.connection.write(ackMessage(route, replica.sequence));
        deliver(replica.value, replica);
      };
    });
  }

  /**
   * Encodes value and queues it. A value that cannot be encoded, or is over the server's limit,
   * throws a WireError and harms nothing. Once the connection has ended, it throws the reason.
   */
  send<T>(type: OneWay<T>, value: NoInfer<T>): void {
    const route = this.routeFor(type, "message");
    this.connection.write(framed(route, this.encode(type, value, 0)));
    if (this.connection.why) throw this.connection.why; // this message overfilled the queue
  }

  /**
   * Sends a request and resolves with its reply. It rejects with a PeerError if the server fails
   * the call, the connection ends, or the wait does, which by default is after 30 seconds. A call
   * that was given up may still take effect. A bad request or reply is a WireError.
   */
  call<T, Reply>(type: Call<T, Reply>, request: NoInfer<T>, options: WaitOptions = {}): Promise<Reply> {
    try {
      const route = this.routeFor(type, "call");
      const content = this.encode(type, request, CALL_PREFIX_SIZE);
      checkWait(options, type.name);
      const { calls } = this.connection;
      const id = calls.nextID();
      const reply = calls.wait(id, type.name, type.reply, options);
      this.connection.write(callMessage(id, route, content));
      return reply;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Ends the connection after what has been sent. Pending calls fail, and no further handler runs. */
  close(): void {
    this.connection.end(new PeerError("closed"));
  }

  /** Returns type's route. The server would misread another protocol's message, which the compiler cannot catch. */
  private routeFor<T>(type: Message<T>, usedAs: keyof typeof ADVICE): number {
    const route = routeOf(type.Class, type.Flag);
    if (this.protocol.names[route] !== type.name) throw new TypeError(`${type.name} is not a message of this client's protocol`);
    const kind = "reply" in type ? "call" : "newReplica" in type ? "snapshot" : "message";
    if (kind !== usedAs) throw new TypeError(`${type.name} ${ADVICE[kind]}`);
    return route;
  }

  /** Returns value's content, if it may be sent now with a prefix of that size. */
  private encode<T>(type: Message<T>, value: T, prefixSize: number): Uint8Array {
    const { welcome, why } = this.connection;
    if (why) throw why;
    if (!welcome) throw new Error(`cannot send ${type.name} before connect has resolved`);
    const content = type.encode(value);
    const size = prefixSize + content.length;
    if (size > welcome.limit) throw new WireError("too large", 0, `${size} bytes are over the server's limit of ${welcome.limit}`, type.name);
    return content;
  }

  /** Adds a handler, and returns what removes it. A route's first handler also makes its receiver. */
  private addHandler<Args extends unknown[]>(route: number, name: string, handler: Handler<Args>, newReceiver: NewReceiver<Args>): () => void {
    if (typeof handler !== "function") throw new TypeError(`the handler for ${name} must be a function`);
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a route has one type, as routeFor has checked.
    const handlers = (this.handlers.get(route) as Handlers<Args> | undefined) ?? this.startReceiving(route, newReceiver);
    const entry = { handler, active: true };
    handlers.list = [...handlers.list, entry];
    return () => {
      entry.active = false;
      handlers.list = handlers.list.filter((other) => other !== entry);
    };
  }

  private startReceiving<Args extends unknown[]>(route: number, newReceiver: NewReceiver<Args>): Handlers<Args> {
    const handlers: Handlers<Args> = { list: [] };
    const receive = newReceiver((...args) => this.deliver(handlers, args));
    this.handlers.set(route, handlers);
    this.connection.receivers.set(route, (content) => {
      if (handlers.list.length === 0) this.connection.skipped++;
      else receive(content);
    });
    return handlers;
  }

  private deliver<Args extends unknown[]>(handlers: Handlers<Args>, args: Args): void {
    for (const { handler, active } of handlers.list) {
      try {
        if (active && !this.connection.why) handler(...args);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

/** One message's handlers. A change replaces the list, since a handler may make one while the list is in use. */
interface Handlers<Args extends unknown[]> {
  list: readonly { readonly handler: Handler<Args>; active: boolean }[];
}

type Handler<Args extends unknown[]> = (...args: Args) => void;

/** Makes the function that reads a route's contents, and passes them on to deliver. */
type NewReceiver<Args extends unknown[]> = (deliver: Handler<Args>) => (content: Uint8Array) => void;

/** How each kind of message is used, for the error when it is used as another. */
const ADVICE = {
  message: "is a plain message, so use send or on",
  call: "is a request, so use call",
  snapshot: "is a snapshot, which only a server sends, so use onSnapshot",
};
