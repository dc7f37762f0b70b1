import type { Protocol } from "../codecs/codec.ts";
import { WireError } from "../codecs/errors.ts";
import type { Bytes } from "../codecs/writer.ts";
import { Acks } from "./acks.ts";
import { PendingCalls, type WaitOptions, checkTimeout, limitWait } from "./calls.ts";
import { AFTER_INPUT, CANCEL, CONTROL_CLASS, DATAGRAMS, DATAGRAM_STATE, FAILURE, GOODBYE, HELLO, PING, QUERY, REPLY, UNRELIABLE, WELCOME } from "./control.ts";
import { CAN_RESUME, CAN_WEB_TRANSPORT, CONTROL_VERSION, type DatagramOffer, ENVELOPE_SIZE, type Welcome } from "./control.ts";
import { cancelMessage, fingerprintMessage, helloMessage, withEnvelope } from "./control.ts";
import { readAnswer, readDatagramState, readDatagrams, readGoodbye, readPing, readWelcome } from "./control.ts";
import { DatagramPath } from "./datagrams.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Listeners } from "./handlers.ts";
import { Inbox } from "./inbox.ts";
import { PeerError, cancellation, unreadable } from "./reasons.ts";
import { Session } from "./session.ts";
import { type SocketSource, isLoneSocket, socketOpener } from "./socket.ts";
import { KeepAlive } from "./timers.ts";
import { hostWebTransport } from "./web_transport.ts";

const HANDSHAKE_TIMEOUT = 10_000;

/** The largest content that is read, unless the program sets a limit or the server says that it sends more. */
const DEFAULT_READ_LIMIT = 1_048_576;

/** Returns the clock that the server compares with its own, in milliseconds. It is never 0, which means none. */
function ownClock(): number {
  return 1 + performance.now();
}

/** The part of a Client that knows no message's type: the handshake, the control messages and the end. */
export class Connection {
  readonly calls = new PendingCalls((id) => this.write(cancelMessage(id)));
  readonly acks = new Acks(() => (this.path?.inUse ? this.path.sendHeartbeat() : this.write(new Uint8Array(0))));
  /** A message that does not decode ends the connection as "unreadable". */
  readonly dispatcher = new Dispatcher(this.acks);
  readonly reconnectingListeners = new Listeners<boolean>();
  readonly closed: Promise<PeerError>;
  /** The server's terms, once it has accepted this client. */
  welcome: Welcome | undefined;
  /** Why the connection ended, once it has. */
  endReason: PeerError | undefined;
  reconnecting = false;
  rtt = 0;
  /** It is set from Welcome on, if the server has offered datagrams. */
  path: DatagramPath | undefined;

  private readonly protocol: Protocol;
  /** The program's own limit, if it has set one. */
  private readonly maxReadSize: number | undefined;
  private readonly inbox: Inbox;
  private readonly keepAlive = new KeepAlive();
  private session: Session | undefined;
  private canResume = false;
  private offer: DatagramOffer | undefined;
  /** What to add to our clock to get the server's, or 0 until it has said. */
  private clockOffset = 0;
  private resolveClosed: (why: PeerError) => void = () => {};
  /** Settles the promise of connect, and is set while that is pending. */
  private finishHandshake: ((failure?: PeerError) => void) | undefined;
  private sentFingerprint = false;

  constructor(protocol: Protocol, maxReadSize: number | undefined) {
    this.protocol = protocol;
    this.maxReadSize = maxReadSize;
    this.inbox = new Inbox(maxReadSize ?? DEFAULT_READ_LIMIT, {
      message: (route, bytes, start, end) => this.handle(route, bytes, start, end),
      ended: (why) => this.loseSocket(why),
    });
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
  }

  /** The server's time in milliseconds since 1970, once it is known. */
  get serverTime(): number | undefined {
    return this.clockOffset === 0 ? undefined : ownClock() + this.clockOffset;
  }

  /** Opens the connection, and settles when the handshake ends. */
  connect(server: SocketSource, credentials: readonly number[], options: WaitOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.session || this.endReason) throw new Error("a Client connects only once, and not after close; make a new one");
      checkTimeout(options.timeout);
      const openSocket = socketOpener(server);
      const stopWaiting = limitWait(options.timeout ?? HANDSHAKE_TIMEOUT, options.signal, "connect", (why) => this.end(why));
      this.finishHandshake = (failure) => {
        this.finishHandshake = undefined;
        this.inbox.yieldToProgram();
        stopWaiting();
        if (failure) reject(failure);
        else resolve();
      };
      this.canResume = !isLoneSocket(server);
      const features = (this.canResume ? CAN_RESUME : 0) | (hostWebTransport() ? CAN_WEB_TRANSPORT : 0);
      this.session = new Session(openSocket, {
        opened: () => this.write(helloMessage(this.protocol.digest, features, credentials)),
        received: (piece) => {
          this.keepAlive.heard = true;
          this.inbox.add(piece);
          if (this.session?.mustReport) this.pong(0);
        },
        ended: (why) => this.inbox.finish(why),
      });
      this.session.open();
      // A signal that was aborted already is checked only now, so that ending closes the caller's socket.
      if (options.signal?.aborted) this.end(cancellation(options.signal, "connect"));
    });
  }

  /** Sends a whole message on the stream, without checking the server's size limit. It does nothing once the connection has ended. */
  write(bytes: Bytes): void {
    if (this.endReason) return;
    const failure = this.session?.write(this.path?.inUse ? bytes : this.acks.precede(bytes));
    if (failure) this.end(failure);
  }

  /** Sends a message in a datagram, or else on the stream. Its content is in bytes, after ENVELOPE_SIZE spare ones. */
  writeUnreliable(path: DatagramPath, route: number, bytes: Bytes): void {
    const isSent = path.trySend(route, bytes.subarray(ENVELOPE_SIZE));
    if (!isSent) this.write(withEnvelope(bytes, UNRELIABLE, path.streamOrder, route));
  }

  /** Ends the connection. Only the first reason counts. */
  end(why: PeerError): void {
    if (this.endReason) return;
    this.endReason = why;
    this.reconnecting = false;
    this.inbox.stop();
    this.keepAlive.stop();
    this.acks.clear();
    this.path?.close();
    for (const handlers of this.dispatcher.receivers.values()) handlers.clear();
    this.reconnectingListeners.clear();
    this.finishHandshake?.(why);
    this.calls.failAll(why);
    this.resolveClosed(why);
    // A closing handshake with a server that is gone would keep the socket open for a long time.
    const mayBeGone = why.reason === "lost" || why.reason === "timeout" || why.reason === "cancelled";
    if (mayBeGone) this.session?.abort();
    else this.session?.close();
  }

  /** Resumes the session on another socket if it can, and otherwise ends the connection. */
  private loseSocket(why: PeerError): void {
    const { session, welcome } = this;
    if (why.reason !== "lost" || !session?.terms || !welcome) {
      this.end(why);
      return;
    }
    this.keepAlive.stop();
    this.reconnecting = true;
    session.resume(session.terms, (failure) => (failure ? this.end(failure) : this.carryOn(welcome)));
    this.reconnectingListeners.tell(true);
  }

  private carryOn(welcome: Welcome): void {
    this.reconnecting = false;
    this.watchForSilence(welcome);
    this.reconnectingListeners.tell(false);
  }

  private watchForSilence({ interval, patience }: Welcome): void {
    const silent = (): void => this.loseSocket(new PeerError("lost", `the server sent nothing for ${interval * patience} ms`));
    this.keepAlive.start(interval, patience, () => this.pong(0), silent);
  }

  private pong(stamp: number): void {
    const clock = (this.welcome?.version ?? 0) >= 3 ? ownClock() : undefined;
    if (this.session) this.write(this.session.nextPong(stamp, clock));
  }

  private handle(route: number, bytes: Uint8Array, start: number, end: number): void {
    if (!this.welcome) {
      this.shakeHands(route, bytes.subarray(start, end));
    } else if (route >>> 8 === CONTROL_CLASS) {
      this.handleControl(route, bytes.subarray(start, end));
    } else {
      this.dispatcher.handle(route, bytes, start, end);
    }
  }

  private handleDatagram(order: number, messages: Uint8Array): void {
    try {
      this.dispatcher.handleDatagram(order, messages);
    } catch (error) {
      this.end(unreadable(error));
    }
  }

  private shakeHands(route: number, content: Uint8Array): void {
    if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else if (route === WELCOME) {
      this.accept(readWelcome(content));
    } else if (route === DATAGRAMS) {
      this.offer = readDatagrams(content);
    } else if (route === QUERY && !this.sentFingerprint) {
      this.sentFingerprint = true;
      this.write(fingerprintMessage(this.protocol.fingerprint));
    } else if (route >>> 8 === CONTROL_CLASS && (route < HELLO || route > CANCEL)) {
      this.dispatcher.skipped++; // a control message from a later version
    } else {
      throw new WireError("malformed", 0, `a message of class ${route >>> 8}, flag ${route & 0xff} is out of turn`, "handshake");
    }
  }

  private accept(welcome: Welcome): void {
    if (welcome.version > CONTROL_VERSION) {
      this.end(new PeerError("incompatible", `the server chose version ${welcome.version} of the control messages`));
      return;
    }
    this.welcome = welcome;
    this.acks.mayWait = welcome.version >= 2;
    this.inbox.setMaxSize(this.maxReadSize ?? Math.max(welcome.sendLimit, DEFAULT_READ_LIMIT));
    if (this.session && this.canResume) this.session.terms = welcome.session;
    if (this.offer) this.path = new DatagramPath(this.offer, this.acks, (order, messages) => this.handleDatagram(order, messages));
    this.watchForSilence(welcome);
    this.finishHandshake?.();
  }

  private handleControl(route: number, content: Uint8Array): void {
    if (route === REPLY || route === FAILURE) {
      const { id, result } = readAnswer(route, content);
      const wasWaiting = this.calls.settle(id, result);
      if (wasWaiting) this.inbox.yieldToProgram();
    } else if (route === PING) {
      const { stamp, rttMicros, received, clockOffset } = readPing(content);
      this.rtt = rttMicros / 1000;
      if (clockOffset !== 0) this.clockOffset = clockOffset;
      this.keepAlive.ponged = true;
      if (received !== undefined) this.session?.confirm(received);
      this.pong(stamp);
    } else if (route === UNRELIABLE || route === AFTER_INPUT) {
      this.dispatcher.handleEnvelope(route, content);
    } else if (route === DATAGRAM_STATE && this.path) {
      this.path.up = readDatagramState(content);
      this.acks.repeat();
    } else if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else {
      this.dispatcher.skipped++;
    }
  }
}
