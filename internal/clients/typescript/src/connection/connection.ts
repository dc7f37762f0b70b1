import type { Protocol } from "../codecs/codec.ts";
import { WireError } from "../codecs/errors.ts";
import type { Bytes } from "../codecs/writer.ts";
import { Acks } from "./acks.ts";
import { PendingCalls, type WaitOptions, checkTimeout, limitWait } from "./calls.ts";
import { CANCEL, CONTROL_CLASS, CONTROL_VERSION, FAILURE, GOODBYE, HELLO, PING, QUERY, REPLY, WELCOME } from "./control.ts";
import { type Welcome, cancelMessage, fingerprintMessage, helloMessage, readAnswer, readGoodbye, readPing, readWelcome } from "./control.ts";
import { type Handlers, Listeners } from "./handlers.ts";
import { Inbox } from "./inbox.ts";
import { PeerError, cancellation } from "./reasons.ts";
import { Session } from "./session.ts";
import { type SocketSource, isLoneSocket, socketOpener } from "./socket.ts";
import { KeepAlive } from "./timers.ts";

const HANDSHAKE_TIMEOUT = 10_000;

/** The largest content that is read, unless the program sets a limit or the server says that it sends more. */
const DEFAULT_READ_LIMIT = 1_048_576;

/** The part of a Client that knows no message's type: the handshake, the control messages and the end. */
export class Connection {
  /** The handlers of the protocol's messages, by route. A message that does not decode ends the connection as "unreadable". */
  readonly receivers = new Map<number, Pick<Handlers<unknown>, "receive" | "clear">>();
  readonly calls = new PendingCalls((id) => this.write(cancelMessage(id)));
  readonly acks = new Acks((bytes) => this.write(bytes));
  readonly reconnectingListeners = new Listeners<boolean>();
  readonly closed: Promise<PeerError>;
  /** The server's terms, once it has accepted this client. */
  welcome: Welcome | undefined;
  /** Why the connection ended, once it has. */
  endReason: PeerError | undefined;
  reconnecting = false;
  rtt = 0;
  skipped = 0;

  private readonly protocol: Protocol;
  /** The program's own limit, if it has set one. */
  private readonly maxReadSize: number | undefined;
  private readonly inbox: Inbox;
  private readonly keepAlive = new KeepAlive();
  private session: Session | undefined;
  private canResume = false;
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
      this.session = new Session(openSocket, {
        opened: () => this.write(helloMessage(this.protocol.digest, this.canResume, credentials)),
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

  /** Sends any waiting Acks and a whole message, without checking the server's size limit. It does nothing once the connection has ended. */
  write(bytes: Bytes): void {
    if (this.endReason) return;
    const failure = this.session?.write(this.acks.precede(bytes));
    if (failure) this.end(failure);
  }

  /** Ends the connection. Only the first reason counts. */
  end(why: PeerError): void {
    if (this.endReason) return;
    this.endReason = why;
    this.reconnecting = false;
    this.inbox.stop();
    this.keepAlive.stop();
    this.acks.clear();
    for (const handlers of this.receivers.values()) handlers.clear();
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
    if (this.session) this.write(this.session.nextPong(stamp));
  }

  private handle(route: number, bytes: Uint8Array, start: number, end: number): void {
    if (!this.welcome) {
      this.shakeHands(route, bytes.subarray(start, end));
    } else if (route >>> 8 === CONTROL_CLASS) {
      this.handleControl(route, bytes.subarray(start, end));
    } else {
      const handled = this.receivers.get(route)?.receive(bytes, start, end);
      if (!handled) this.skipped++;
    }
  }

  private shakeHands(route: number, content: Uint8Array): void {
    if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else if (route === WELCOME) {
      this.accept(readWelcome(content));
    } else if (route === QUERY && !this.sentFingerprint) {
      this.sentFingerprint = true;
      this.write(fingerprintMessage(this.protocol.fingerprint));
    } else if (route >>> 8 === CONTROL_CLASS && (route < HELLO || route > CANCEL)) {
      this.skipped++; // a control message from a later version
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
    this.watchForSilence(welcome);
    this.finishHandshake?.();
  }

  private handleControl(route: number, content: Uint8Array): void {
    if (route === REPLY || route === FAILURE) {
      const { id, result } = readAnswer(route, content);
      const wasWaiting = this.calls.settle(id, result);
      if (wasWaiting) this.inbox.yieldToProgram();
    } else if (route === PING) {
      const { stamp, rttMicros, received } = readPing(content);
      this.rtt = rttMicros / 1000;
      this.keepAlive.ponged = true;
      if (received !== undefined) this.session?.confirm(received);
      this.pong(stamp);
    } else if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else {
      this.skipped++;
    }
  }
}
