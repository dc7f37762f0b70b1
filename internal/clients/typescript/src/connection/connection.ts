import type { Protocol } from "../codecs/codec.ts";
import { WireError } from "../codecs/errors.ts";
import type { Bytes } from "../codecs/writer.ts";
import { PendingCalls, type WaitOptions, checkTimeout, limitWait } from "./calls.ts";
import { CANCEL, CONTROL_CLASS, CONTROL_VERSION, FAILURE, GOODBYE, HELLO, PING, PONG, QUERY, REPLY, WELCOME } from "./control.ts";
import { type Welcome, fingerprintMessage, helloMessage, numberMessage, readAnswer, readGoodbye, readPing, readWelcome } from "./control.ts";
import { Reassembler } from "./framing.ts";
import type { Handlers } from "./handlers.ts";
import { PeerError, cancellation } from "./reasons.ts";
import { type Socket, Transport, socketOpener, unreadable } from "./socket.ts";
import { KeepAlive } from "./timers.ts";

const HANDSHAKE_TIMEOUT = 10_000;

/** The largest content that is read, unless the program sets a limit or the server says that it sends more. */
const DEFAULT_READ_LIMIT = 1_048_576;

/**
 * A program must get a reply before it gets whatever arrived next. But code that awaits a promise
 * resumes only some microtasks later, one to three for each async function on the way, so the next
 * handler or reply could overtake it. After it settles a promise, a Connection therefore pauses for
 * this many microtasks. A timer would be certain, but can take a minute in a background tab.
 */
const MICROTASKS_TO_YIELD = 64;

/** The part of a Client that knows no message's type: the handshake, the control messages, and the order of events. */
export class Connection {
  /** The handlers of the protocol's messages, by route. A message that does not decode ends the connection as "unreadable". */
  readonly receivers = new Map<number, Pick<Handlers<unknown>, "receive" | "clear">>();
  readonly calls = new PendingCalls((id) => this.write(numberMessage(CANCEL, id)));
  readonly closed: Promise<PeerError>;
  /** The server's terms, once it has accepted this client. */
  welcome: Welcome | undefined;
  /** Why the connection ended, once it has. */
  endReason: PeerError | undefined;
  rtt = 0;
  skipped = 0;

  private readonly protocol: Protocol;
  /** The program's own limit, if it has set one. */
  private readonly maxReadSize: number | undefined;
  private readonly input: Reassembler;
  private readonly keepAlive = new KeepAlive();
  private transport: Transport | undefined;
  private resolveClosed: (why: PeerError) => void = () => {};
  /** Settles the promise of connect, and is set while that is pending. */
  private finishHandshake: ((failure?: PeerError) => void) | undefined;
  private sentFingerprint = false;
  /** Why no more input will come. It ends the connection once what came before it has been handled. */
  private endOfInput: PeerError | undefined;
  /** Whether a promise has been settled since reading last paused. */
  private mustYield = false;
  /** Whether read is running or paused, and so will see new input by itself. */
  private reading = false;

  constructor(protocol: Protocol, maxReadSize: number | undefined) {
    this.protocol = protocol;
    this.maxReadSize = maxReadSize;
    this.input = new Reassembler(maxReadSize ?? DEFAULT_READ_LIMIT);
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
  }

  /** Opens the connection, and settles when the handshake ends. */
  connect(server: string | URL | Socket, options: WaitOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.transport || this.endReason) throw new Error("a Client connects only once, and not after close; make a new one");
      checkTimeout(options.timeout);
      const openSocket = socketOpener(server);
      const stopWaiting = limitWait(options.timeout ?? HANDSHAKE_TIMEOUT, options.signal, "connect", (why) => this.end(why));
      this.finishHandshake = (failure) => {
        this.finishHandshake = undefined;
        this.mustYield = true;
        stopWaiting();
        if (failure) reject(failure);
        else resolve();
      };
      try {
        this.transport = new Transport(openSocket());
      } catch (error) {
        // The error's own message may quote the URL, which may hold a token.
        this.end(new PeerError("lost", "the WebSocket could not be made; is the URL valid, and is it wss: if the page is https:?", "", error));
        return;
      }
      this.transport.listen({
        opened: () => this.write(helloMessage(this.protocol.digest)),
        received: (piece) => {
          if (this.endReason || this.endOfInput) return;
          this.keepAlive.heard = true;
          this.input.add(piece);
          if (!this.reading) this.read();
        },
        ended: (why) => {
          this.endOfInput ??= why;
          if (!this.reading) this.read();
        },
      });
      // A signal that was aborted already is checked only now, so that ending closes the caller's socket.
      if (options.signal?.aborted) this.end(cancellation(options.signal, "connect"));
    });
  }

  /** Sends a whole message, without checking the server's size limit. It does nothing once the connection has ended. */
  write(bytes: Bytes): void {
    const failure = this.endReason ? undefined : this.transport?.write(bytes);
    if (failure) this.end(failure);
  }

  /** Ends the connection. Only the first reason counts. */
  end(why: PeerError): void {
    if (this.endReason) return;
    this.endReason = why;
    this.keepAlive.stop();
    for (const handlers of this.receivers.values()) handlers.clear();
    this.finishHandshake?.(why);
    this.calls.failAll(why);
    this.resolveClosed(why);
    // A closing handshake with a server that is gone would keep the socket open for a long time.
    const mayBeGone = why.reason === "lost" || why.reason === "timeout" || why.reason === "cancelled";
    if (mayBeGone) this.transport?.abort();
    else this.transport?.close();
  }

  /** Handles the input in order, until it runs out or the connection ends. */
  private read(): void {
    this.reading = true;
    try {
      while (!this.endReason) {
        const route = this.input.peek();
        if (route < 0 && !this.endOfInput) break;
        // The program does not see a Ping, so that needs no pause.
        if (this.mustYield && route !== PING) {
          void this.yieldThenRead();
          return;
        }
        if (route < 0 && this.endOfInput) this.end(this.endOfInput);
        else this.handleNext(route);
      }
    } catch (error) {
      this.end(unreadable(error));
    }
    this.reading = false;
  }

  private async yieldThenRead(): Promise<void> {
    // oxlint-disable-next-line no-await-in-loop -- each turn has to be a microtask of its own.
    for (let i = 0; i < MICROTASKS_TO_YIELD; i++) await Promise.resolve();
    this.mustYield = false;
    this.read();
  }

  /** Handles the message that input.peek has found. */
  private handleNext(route: number): void {
    const { bytes, size } = this.input;
    const start = this.input.take();
    if (!this.welcome) this.shakeHands(route, bytes.subarray(start, start + size));
    else if (route >>> 8 === CONTROL_CLASS) this.handleControl(route, bytes.subarray(start, start + size));
    else if (!this.receivers.get(route)?.receive(bytes, start, start + size)) this.skipped++;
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
    this.input.maxSize = this.maxReadSize ?? Math.max(welcome.sendLimit, DEFAULT_READ_LIMIT);
    this.keepAlive.start(
      welcome.interval,
      welcome.patience,
      () => this.write(numberMessage(PONG, 0)),
      () => this.end(new PeerError("lost", `the server sent nothing for ${welcome.interval * welcome.patience} ms`)),
    );
    this.finishHandshake?.();
  }

  private handleControl(route: number, content: Uint8Array): void {
    if (route === REPLY || route === FAILURE) {
      const { id, result } = readAnswer(route, content);
      if (this.calls.settle(id, result)) this.mustYield = true;
    } else if (route === PING) {
      const { stamp, rttMicros } = readPing(content);
      this.rtt = rttMicros / 1000;
      this.keepAlive.ponged = true;
      this.write(numberMessage(PONG, stamp));
    } else if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else {
      this.skipped++;
    }
  }
}
