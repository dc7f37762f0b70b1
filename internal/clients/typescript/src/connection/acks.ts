import type { Bytes } from "../codecs/writer.ts";
import { ACK_SIZE, ackMessage, shortAck } from "./control.ts";

/** The fewest milliseconds between two Acks that travel alone. */
const ACK_INTERVAL = 100;

/**
 * Holds the newest Ack of each type of snapshot. A packet for each Ack would cost the player's
 * battery and the server's processor more than the snapshots do. So an Ack waits for the next
 * message, or for ACK_INTERVAL. A datagram may be lost, so each one repeats the newest Acks.
 */
export class Acks {
  /** It is false for a server of version 1, which counts on an Ack for each snapshot. */
  mayWait = false;
  /** The sequence number of the last snapshot that was applied, by route. */
  readonly newest = new Map<number, number>();

  /** Those of newest that have not been sent. */
  private readonly waiting = new Map<number, number>();
  private readonly flush: () => void;
  private dueAt = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** Takes the function that sends the Acks alone, by calling precede or forDatagram. */
  constructor(flush: () => void) {
    this.flush = flush;
  }

  /** Acknowledges a snapshot, and all those of its route before it. */
  add(route: number, sequence: number): void {
    this.newest.set(route, sequence);
    this.waiting.set(route, sequence);
    // A background tab's timers can be a minute late, so the time is looked at here too.
    const left = this.dueAt - performance.now();
    if (left <= 0) this.flush();
    else this.timer ??= setTimeout(this.flush, Math.ceil(left));
  }

  /** Sends the newest Acks again, for when the datagrams that had them may have been lost. */
  repeat(): void {
    this.newest.forEach((sequence, route) => this.add(route, sequence));
  }

  /** Returns as many of the newest Acks as fit room, in the short form. If some do not fit beside a message, they all go on waiting. */
  forDatagram(room: number, isAlone: boolean): number[] {
    let acks: number[] = [];
    let allFit = true;
    this.newest.forEach((sequence, route) => {
      const longer = acks.concat(shortAck(route, sequence));
      if (longer.length <= room) acks = longer;
      else allFit = false;
    });
    if (allFit || isAlone) this.markSent();
    return acks;
  }

  /** Returns the waiting Acks and then next, to be sent as one WebSocket message. */
  precede(next: Bytes): Bytes {
    if (this.waiting.size === 0) return next;
    const bytes = new Uint8Array(this.waiting.size * ACK_SIZE + next.length);
    let at = 0;
    this.waiting.forEach((sequence, route) => {
      bytes.set(ackMessage(route, sequence), at);
      at += ACK_SIZE;
    });
    bytes.set(next, at);
    this.markSent();
    return bytes;
  }

  /** Forgets the waiting Acks. */
  clear(): void {
    this.waiting.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private markSent(): void {
    this.clear();
    if (this.mayWait) this.dueAt = performance.now() + ACK_INTERVAL;
  }
}
