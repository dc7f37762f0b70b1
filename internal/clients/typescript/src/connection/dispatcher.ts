import type { Acks } from "./acks.ts";
import { AFTER, AFTER_INPUT, CONTROL_CLASS, UNRELIABLE, readAfter, readEnvelope } from "./control.ts";
import { shortMessagesIn } from "./framing.ts";
import type { Handlers } from "./handlers.ts";

/** How many datagrams may wait for a snapshot. */
const MAX_EARLY = 32;

/** Passes the protocol's messages to their handlers, whichever way they came. Its methods throw if a message is bad. */
export class Dispatcher {
  /** The handlers, by route. */
  readonly receivers = new Map<number, Pick<Handlers<unknown>, "receive" | "clear" | "isEmpty">>();
  skipped = 0;
  lastInput = 0;

  private readonly acks: Acks;
  /** The order of the last unreliable message that was handled, by route. */
  private readonly orders = new Map<number, number>();
  /** The number in the AfterInput that is being handled. */
  private arrivingInput: number | undefined;
  /** The datagrams that wait for a snapshot, the oldest first. The least jitter lets a message pass the snapshot of its own tick. */
  private readonly early: { order: number; messages: Uint8Array }[] = [];
  private shouldRetryEarly = false;

  constructor(acks: Acks) {
    this.acks = acks;
  }

  /** Handles a message whose content lies in bytes, from start to end. */
  handle(route: number, bytes: Uint8Array, start: number, end: number): void {
    const handled = this.receivers.get(route)?.receive(bytes, start, end);
    if (!handled) this.skipped++;
    if (this.shouldRetryEarly) this.retryEarly();
  }

  /** Handles the message in an Unreliable or an AfterInput. */
  handleEnvelope(envelope: typeof UNRELIABLE | typeof AFTER_INPUT, content: Uint8Array): void {
    const { number, route, inner } = readEnvelope(envelope, content);
    if (envelope === UNRELIABLE) {
      this.handleInOrder(number, route, inner);
      return;
    }
    this.arrivingInput = number;
    this.handle(route, inner, 0, inner.length);
    this.arrivingInput = undefined;
  }

  /** Handles the messages of a datagram. */
  handleDatagram(order: number, messages: Uint8Array): void {
    for (const { route, content } of shortMessagesIn(messages)) {
      if (route === AFTER && !this.hasState(readAfter(content))) {
        if (this.early.length === MAX_EARLY) this.early.shift();
        this.early.push({ order, messages });
        return;
      }
      if (route === AFTER_INPUT) this.handleEnvelope(route, content);
      else if (route >>> 8 !== CONTROL_CLASS) this.handleInOrder(order, route, content);
    }
  }

  /** Notes that the snapshot which is being handled has been applied. */
  applied(route: number, sequence: number): void {
    this.lastInput = this.arrivingInput ?? this.lastInput;
    this.acks.add(route, sequence);
    this.shouldRetryEarly = this.early.length > 0;
  }

  private retryEarly(): void {
    this.shouldRetryEarly = false;
    for (const { order, messages } of this.early.splice(0)) this.handleDatagram(order, messages);
  }

  private handleInOrder(order: number, route: number, content: Uint8Array): void {
    if (order < (this.orders.get(route) ?? 0)) return;
    if (this.receivers.has(route)) this.orders.set(route, order);
    this.handle(route, content, 0, content.length);
  }

  /** Whether that snapshot or a later one has been applied, or the program does not follow its type. */
  private hasState({ route, sequence }: { route: number; sequence: number }): boolean {
    if (this.receivers.get(route)?.isEmpty ?? true) return true;
    const applied = this.acks.newest.get(route);
    return applied !== undefined && ((applied - sequence) & 0x7fff) < 0x4000;
  }
}
