import { PendingCalls, type WaitOptions, checkWait, limitWait } from "./calls.ts";
import type { Protocol } from "./codec.ts";
import { CANCEL, CONTROL_CLASS, CONTROL_VERSION, FAILURE, GOODBYE, HELLO, PING, PONG, QUERY, REPLY, WELCOME } from "./control.ts";
import { type Welcome, fingerprintMessage, helloMessage, numberMessage, readAnswer, readGoodbye, readPing, readWelcome } from "./control.ts";
import { WireError } from "./errors.ts";
import { Reassembler } from "./framing.ts";
import { PeerError, cancellation } from "./reasons.ts";
import { type Socket, Transport, socketFor, unreadable } from "./socket.ts";
import { KeepAlive } from "./timers.ts";
import type { Bytes } from "./writer.ts";

const HANDSHAKE_TIMEOUT = 10_000;

/**
 * Code that awaits a promise resumes in a later microtask, one to three for each async
 * function on the way. A handler that ran at once would overtake it, and see the message
 * that follows a reply before the program has the reply. So reading pauses for this many
 * microtasks. A timer would be exact, but could take a minute in a background tab.
 */
const MICROTASKS_TO_YIELD = 64;

/** The untyped half of a Client: the handshake, the control messages, and the order of events. */
export class Connection {
  /**
   * What takes the content of each route, including control messages that are not handled
   * here. The content is valid only during the call. A throw ends the connection as "unreadable".
   */
  readonly receivers = new Map<number, (content: Uint8Array) => void>();
  readonly calls = new PendingCalls((id) => this.write(numberMessage(CANCEL, id)));
  readonly closed: Promise<PeerError>;
  /** Set from the end of the handshake on. */
  welcome: Welcome | undefined;
  /** Set once the connection has ended. */
  why: PeerError | undefined;
  rtt = 0;
  skipped = 0;

  private readonly protocol: Protocol;
  private readonly input: Reassembler;
  private readonly keepAlive = new KeepAlive();
  private transport: Transport | undefined;
  private resolveClosed: (why: PeerError) => void = () => {};
  /** Settles the promise of connect, and is set while that is pending. */
  private finishHandshake: ((failure?: PeerError) => void) | undefined;
  private queried = false;
  /** Why no more input will come. It ends the connection once what came before it has been handled. */
  private endOfInput: PeerError | undefined;
  /** Whether a promise has been settled since reading last paused. */
  private mustYield = false;
  /** Whether read is running or paused, and so will see new input by itself. */
  private reading = false;

  constructor(protocol: Protocol, maxReadSize: number) {
    this.protocol = protocol;
    this.input = new Reassembler(maxReadSize);
    this.closed = new Promise((resolve) => (this.resolveClosed = resolve));
  }

  /** Opens the connection, and settles when the handshake ends. */
  connect(server: string | URL | Socket, options: WaitOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.transport || this.why) throw new Error("a Client connects only once, and not after close; make a new one");
      checkWait({ timeout: options.timeout }, "connect");
      this.transport = new Transport(socketFor(server));
      const stopWaiting = limitWait(options.timeout ?? HANDSHAKE_TIMEOUT, options.signal, "connect", (why) => this.end(why));
      this.finishHandshake = (failure) => {
        this.finishHandshake = undefined;
        this.mustYield = true;
        stopWaiting();
        if (failure) reject(failure);
        else resolve();
      };
      this.transport.listen({
        opened: () => this.write(helloMessage(this.protocol.digest)),
        received: (piece) => {
          if (this.why || this.endOfInput) return;
          this.keepAlive.heard = true;
          this.input.add(piece);
          if (!this.reading) this.read();
        },
        ended: (why) => {
          this.endOfInput ??= why;
          if (!this.reading) this.read();
        },
      });
      // This comes last, so that a socket which the caller opened is closed too.
      if (options.signal?.aborted) this.end(cancellation(options.signal, "connect"));
    });
  }

  /** Sends a whole message, whatever the server's limit is. After the end it does nothing. */
  write(bytes: Bytes): void {
    const failure = this.why ? undefined : this.transport?.write(bytes);
    if (failure) this.end(failure);
  }

  /** Ends the connection. Only the first reason counts. */
  end(why: PeerError): void {
    if (this.why) return;
    this.why = why;
    this.keepAlive.stop();
    this.finishHandshake?.(why);
    this.calls.failAll(why);
    this.resolveClosed(why);
    const mayBeGone = why.reason === "lost" || why.reason === "timeout" || why.reason === "cancelled";
    if (mayBeGone) this.transport?.abort();
    else this.transport?.close();
  }

  /** Handles the input in order, until it runs out or the connection ends. */
  private read(): void {
    this.reading = true;
    try {
      while (!this.why) {
        const route = this.input.peek();
        if (route < 0 && !this.endOfInput) break;
        // Answers keep their order without a pause, and the program does not see a Ping.
        if (this.mustYield && route !== REPLY && route !== FAILURE && route !== PING) {
          void this.yieldThenRead();
          return;
        }
        if (route < 0 && this.endOfInput) this.end(this.endOfInput);
        else if (this.welcome) this.handle(route, this.input.take());
        else this.shakeHands(route, this.input.take());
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

  private shakeHands(route: number, content: Uint8Array): void {
    if (route === GOODBYE) {
      this.end(readGoodbye(content));
    } else if (route === WELCOME) {
      this.accept(readWelcome(content));
    } else if (route === QUERY && !this.queried) {
      this.queried = true;
      this.write(fingerprintMessage(this.protocol.fingerprint));
    } else if (route >>> 8 === CONTROL_CLASS && (route < HELLO || route > CANCEL)) {
      this.skipped++;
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
    this.keepAlive.start(
      welcome.interval,
      welcome.patience,
      () => this.write(numberMessage(PONG, 0)),
      () => this.end(new PeerError("lost", `the server sent nothing for ${welcome.interval * welcome.patience} ms`)),
    );
    this.finishHandshake?.();
  }

  private handle(route: number, content: Uint8Array): void {
    const receive = this.receivers.get(route);
    if (receive) {
      receive(content);
    } else if (route === REPLY || route === FAILURE) {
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
