import { PING } from "./control.ts";
import { Reassembler } from "./framing.ts";
import { type PeerError, unreadable } from "./reasons.ts";

/**
 * A program must get a reply before it gets whatever arrived next. But code that awaits a promise
 * resumes only some microtasks later, one to three for each async function on the way, so the next
 * handler or reply could overtake it. After a promise has been settled, an Inbox therefore pauses for
 * this many microtasks. A timer would be certain, but can take a minute in a background tab.
 */
const MICROTASKS_TO_YIELD = 64;

/** What an Inbox tells its owner. */
export interface InboxEvents {
  /** Handles a message whose content lies in bytes, from start to end. It throws if that is bad. */
  message(route: number, bytes: Uint8Array, start: number, end: number): void;
  /** The socket has ended or the input cannot be read, and every message before that has been handled. */
  ended(why: PeerError): void;
}

/** Turns the bytes that arrive into messages, and hands those on in the order of arrival. */
export class Inbox {
  private readonly input: Reassembler;
  private readonly events: InboxEvents;
  /** Why the socket has ended, until the owner has been told. */
  private endOfInput: PeerError | undefined;
  /** Whether a promise has been settled since reading last paused. */
  private mustYield = false;
  /** Whether read is running or paused, and so will see new input by itself. */
  private reading = false;
  private stopped = false;

  constructor(maxSize: number, events: InboxEvents) {
    this.input = new Reassembler(maxSize);
    this.events = events;
  }

  /** Sets the largest content of the messages that follow. */
  setMaxSize(maxSize: number): void {
    this.input.maxSize = maxSize;
  }

  /** Takes the next piece of the stream. */
  add(piece: Uint8Array): void {
    if (this.stopped) return;
    this.input.add(piece);
    if (!this.reading) this.read();
  }

  /** Notes that the socket has ended. Part of a message is kept, since another socket may bring the rest. */
  finish(why: PeerError): void {
    this.endOfInput = why;
    if (!this.reading) this.read();
  }

  /** Lets the code that awaits a promise, which has just been settled, run before the next event. */
  yieldToProgram(): void {
    this.mustYield = true;
  }

  /** Hands on nothing more. */
  stop(): void {
    this.stopped = true;
  }

  private read(): void {
    this.reading = true;
    try {
      while (!this.stopped) {
        const route = this.input.peek();
        if (route < 0 && !this.endOfInput) break;
        // The program does not see a Ping, so that needs no pause.
        if (this.mustYield && route !== PING) {
          void this.yieldThenRead();
          return;
        }
        if (route < 0 && this.endOfInput) this.end(this.endOfInput);
        else this.handOn(route);
      }
    } catch (error) {
      this.stop();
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

  /** Hands on the message that input.peek has found. */
  private handOn(route: number): void {
    const { bytes, size } = this.input;
    const start = this.input.take();
    this.events.message(route, bytes, start, start + size);
  }

  private end(why: PeerError): void {
    this.endOfInput = undefined;
    this.events.ended(why);
  }
}
