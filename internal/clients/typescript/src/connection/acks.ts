import type { Bytes } from "../codecs/writer.ts";
import { ACK_SIZE, ackMessage } from "./control.ts";

/** The fewest milliseconds between two Acks that travel alone. */
const ACK_INTERVAL = 100;

const NO_MESSAGE: Bytes = /* @__PURE__ */ new Uint8Array(0);

/**
 * Holds the newest Ack of each type of snapshot. A packet for each Ack would cost the player's
 * battery and the server's processor more than the snapshots do. So an Ack waits for the next
 * message, or for ACK_INTERVAL.
 */
export class Acks {
  /** It is false for a server of version 1, which counts on an Ack for each snapshot. */
  mayWait = false;

  /** Sequence numbers, by route. */
  private readonly waiting = new Map<number, number>();
  private readonly write: (bytes: Bytes) => void;
  private dueAt = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** Takes the function that sends a message, and that calls precede. */
  constructor(write: (bytes: Bytes) => void) {
    this.write = write;
  }

  /** Acknowledges a snapshot, and all those of its route before it. */
  add(route: number, sequence: number): void {
    this.waiting.set(route, sequence);
    // A background tab's timers can be a minute late, so the time is looked at here too.
    const left = this.dueAt - performance.now();
    if (left <= 0) this.write(NO_MESSAGE);
    else this.timer ??= setTimeout(() => this.write(NO_MESSAGE), Math.ceil(left));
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
    this.clear();
    if (this.mayWait) this.dueAt = performance.now() + ACK_INTERVAL;
    return bytes;
  }

  /** Forgets the waiting Acks. */
  clear(): void {
    this.waiting.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
