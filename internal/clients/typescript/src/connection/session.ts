import type { Bytes } from "../codecs/writer.ts";
import { type SessionTerms, leaveMessage, pongMessage, resumeMessage } from "./control.ts";
import { PeerError } from "./reasons.ts";
import { redial } from "./redial.ts";
import { type Socket, Transport, type TransportEvents } from "./socket.ts";

/** A socket queues without limit, so without this one a server that stops reading would use up the page's memory. */
const MAX_SEND_QUEUE = 4_194_304;

/** How many bytes may arrive before the server is told so, and can stop keeping them. */
const REPORT_AFTER = 65_536;

/**
 * Makes one stream of bytes out of a series of sockets. Each side counts the bytes that it has
 * received, and keeps those that it has sent until the other confirms them. On a new socket they
 * exchange their counts, and each sends again what the other lacks. Counts are modulo 2^32.
 */
export class Session {
  /** They are set if the server lets the session resume. Without them, the first socket is the last. */
  terms: SessionTerms | undefined;

  private readonly openSocket: () => Socket;
  private readonly events: TransportEvents;
  /** It is undefined while there is no socket. */
  private transport: Transport | undefined;
  private stopDialling: () => void = () => {};

  private received = 0;
  private reported = 0;
  private sent = 0;
  private confirmed = 0;
  /** The bytes from confirmed to sent. */
  private unconfirmed: Bytes[] = [];

  constructor(openSocket: () => Socket, events: TransportEvents) {
    this.openSocket = openSocket;
    this.events = {
      opened: () => events.opened(),
      received: (piece) => {
        this.received = (this.received + piece.length) >>> 0;
        events.received(piece);
      },
      ended: (why) => events.ended(why),
    };
  }

  /** Whether so much has arrived that a Pong is due. */
  get mustReport(): boolean {
    return this.terms !== undefined && (this.received - this.reported) >>> 0 >= REPORT_AFTER;
  }

  /** Opens the first socket. */
  open(): void {
    this.transport = new Transport(this.events);
    this.transport.open(this.openSocket);
  }

  /** Queues bytes, or returns why the connection must end. An empty queue takes a message of any size. */
  write(bytes: Bytes): PeerError | undefined {
    const queued = this.transport?.queued ?? (this.sent - this.confirmed) >>> 0;
    if (queued > 0 && queued + bytes.length > MAX_SEND_QUEUE) return new PeerError("lost", "over 4 MiB were waiting to be sent");
    this.sent = (this.sent + bytes.length) >>> 0;
    if (this.terms) this.unconfirmed.push(bytes);
    else this.confirmed = this.sent;
    this.transport?.send(bytes);
    return undefined;
  }

  /** Returns a Pong to be sent now. In a session that can resume, it has our count. */
  nextPong(stamp: number, clock: number | undefined): Bytes {
    this.reported = this.received;
    return pongMessage(stamp, this.terms && this.received, clock);
  }

  /** Drops the bytes before the server's count. It returns false if that count is out of date or impossible. */
  confirm(count: number): boolean {
    let toDrop = (count - this.confirmed) >>> 0;
    if (toDrop > (this.sent - this.confirmed) >>> 0) return false;
    const kept: Bytes[] = [];
    for (const piece of this.unconfirmed) {
      if (toDrop < piece.length) kept.push(toDrop > 0 ? piece.subarray(toDrop) : piece);
      toDrop = Math.max(toDrop - piece.length, 0);
    }
    this.unconfirmed = kept;
    this.confirmed = count;
    return true;
  }

  /** Gives up the socket and dials for another. It calls finished once: when the stream can go on, or with why it cannot. */
  resume(terms: SessionTerms, finished: (failure?: PeerError) => void): void {
    this.abort();
    this.stopDialling = redial(this.openSocket, resumeMessage(terms.secret, this.received), terms.window, {
      accepts: (count) => this.confirm(count),
      resumed: (transport, firstPiece) => {
        this.transport = transport;
        transport.events = this.events;
        for (const piece of this.unconfirmed) transport.send(piece);
        finished();
        this.events.received(firstPiece);
      },
      failed: finished,
    });
  }

  /** Ends the session after what is queued. Without a Leave, the server would wait for another socket. */
  close(): void {
    this.stopDialling();
    if (this.terms) this.transport?.send(leaveMessage());
    this.transport?.close();
  }

  /** Drops the socket without waiting for the server, and stops dialling. */
  abort(): void {
    this.stopDialling();
    this.transport?.abort();
    this.transport = undefined;
  }
}
