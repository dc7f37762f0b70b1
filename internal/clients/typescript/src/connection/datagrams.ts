import type { Acks } from "./acks.ts";
import { CHALLENGE, type DatagramOffer, PROOF } from "./control.ts";
import { putUint32, shortHeader, shortMessagesIn } from "./framing.ts";
import { Joiner } from "./joiner.ts";
import { DatagramSocket } from "./web_transport.ts";

// The layout of a datagram is in gamewire's docs/wire-formats.md.
const MAX_DATAGRAM_SIZE = 1200;
const ID_SIZE = 4;
const NUMBER_SIZE = 4;
const TAG_SIZE = 10;
/** What a client's datagram has besides its messages: an ID, a number, a report and a tag. */
const DATAGRAM_OVERHEAD = 23;
const LAST_NUMBER = 0x7fffffff;
/** How many numbers are remembered, from the newest down. An older datagram cannot be told from a repeat. */
const REPLAY_WINDOW = 32;

// These are in milliseconds.
const CHECK_INTERVAL = 50;
const HEARTBEAT_INTERVAL = 200;
/** After EAGER_TIME of silence, heartbeats are SLOW_HEARTBEAT_INTERVAL apart. */
const EAGER_TIME = 3000;
const SLOW_HEARTBEAT_INTERVAL = 1000;
/** How long a socket may bring nothing before it is replaced. That doubles with each one that fails. */
const FIRST_PATIENCE = 5000;
const LONGEST_PATIENCE = 30_000;

/**
 * A client's datagrams. It sends a heartbeat whether or not the path is up, and answers the
 * server's challenges. The server says on the stream whether the path is up.
 */
export class DatagramPath {
  /** What the server has last said. */
  up = false;
  dropped = 0;

  private readonly offer: DatagramOffer;
  private readonly acks: Acks;
  private readonly deliver: (order: number, messages: Uint8Array) => void;
  private socket: DatagramSocket;
  private timer: ReturnType<typeof setTimeout>;
  /** The time since the socket was made or last brought a datagram. It counts checks, so a stall is not taken for silence. */
  private silence = 0;
  private patience = FIRST_PATIENCE;

  private lastSent = 0;
  private sentAt = -Infinity;
  /** The highest number that has been accepted. */
  private newest = 0;
  private newestAt = -Infinity;
  /** Bit i is set if the number newest - i is used up, as 0 is from the start. */
  private accepted = 1;
  private acceptedCount = 0;
  private readonly joiner = new Joiner();

  /** Takes the function that handles the server's messages, which are in the short form. */
  constructor(offer: DatagramOffer, acks: Acks, deliver: (order: number, messages: Uint8Array) => void) {
    this.offer = offer;
    this.acks = acks;
    this.deliver = deliver;
    this.socket = this.open();
    this.timer = setTimeout(() => this.check(), CHECK_INTERVAL);
  }

  /** Whether the path is up. The server takes a second to notice a socket that has closed, so that is checked too. */
  get inUse(): boolean {
    return this.up && this.room > 0;
  }

  /** The order of an unreliable message that goes on the stream now. */
  get streamOrder(): number {
    return 2 * this.lastSent + 1;
  }

  /** Sends an unreliable message, or returns false if it must go on the stream. */
  trySend(route: number, content: Uint8Array): boolean {
    if (!this.inUse || content.length > this.room) return false;
    const header = shortHeader(route, content.length);
    const roomLeft = this.room - header.length - content.length;
    if (roomLeft < 0) return false;
    this.send(header, content, this.acks.forDatagram(roomLeft, false));
    return true;
  }

  /** Sends a datagram with no message but the Acks, and those only if the path is up. */
  sendHeartbeat(): void {
    this.send(this.inUse ? this.acks.forDatagram(this.room, true) : []);
  }

  /** Ends the path. */
  close(): void {
    clearTimeout(this.timer);
    this.socket.close();
  }

  /** How many bytes of messages fit a datagram. It is negative if none can be sent. */
  private get room(): number {
    return this.lastSent < LAST_NUMBER ? Math.min(this.socket.maxSize, MAX_DATAGRAM_SIZE) - DATAGRAM_OVERHEAD : -1;
  }

  private open(): DatagramSocket {
    return new DatagramSocket(this.offer, (datagram) => this.receive(datagram));
  }

  private check(): void {
    this.timer = setTimeout(() => this.check(), CHECK_INTERVAL);
    this.silence += CHECK_INTERVAL;
    if (this.silence >= this.patience) {
      this.silence = 0;
      this.patience = Math.min(2 * this.patience, LONGEST_PATIENCE);
      this.socket.close();
      this.socket = this.open();
    }
    const interval = this.silence < EAGER_TIME ? HEARTBEAT_INTERVAL : SLOW_HEARTBEAT_INTERVAL;
    if (performance.now() - this.sentAt >= interval) this.sendHeartbeat();
  }

  /** Sends a datagram whose messages are those parts, one after another. */
  private send(...parts: ArrayLike<number>[]): void {
    const size = parts.reduce((sum, part) => sum + part.length, 0);
    if (size > this.room) return;
    this.lastSent++;
    this.sentAt = performance.now();
    const delay = Math.min(this.sentAt - this.newestAt, 255);
    // A Uint8Array keeps the low eight bits of each number.
    const report = [this.newest, this.newest >>> 8, this.acceptedCount, this.acceptedCount >>> 8, delay];
    const datagram = new Uint8Array(DATAGRAM_OVERHEAD + size);
    putUint32(datagram, 0, this.offer.id);
    putUint32(datagram, ID_SIZE, this.lastSent);
    let at = ID_SIZE + NUMBER_SIZE;
    for (const part of [report, ...parts, this.offer.tag]) {
      datagram.set(part, at);
      at += part.length;
    }
    this.socket.send(datagram);
  }

  /** WebTransport has authenticated the datagram, so its tag is not checked. */
  private receive(datagram: Uint8Array): void {
    const hasGoodSize = datagram.length > NUMBER_SIZE + TAG_SIZE && datagram.length <= MAX_DATAGRAM_SIZE;
    const number = hasGoodSize ? new DataView(datagram.buffer, datagram.byteOffset).getUint32(0, true) : 0;
    if (!this.isUnused(number)) {
      this.dropped++;
      return;
    }
    this.accept(number);
    this.silence = 0;
    this.patience = FIRST_PATIENCE;
    const messages = this.joiner.add(number, datagram[NUMBER_SIZE] ?? 0, datagram.subarray(NUMBER_SIZE + 1, -TAG_SIZE));
    if (!messages) return;
    const first = messages[0] === CHALLENGE >>> 8 ? shortMessagesIn(messages)[0] : undefined;
    if (first?.route === CHALLENGE) this.send(shortHeader(PROOF, first.content.length), first.content);
    else this.deliver(2 * number, messages);
  }

  private isUnused(number: number): boolean {
    const age = this.newest - number;
    return age < 0 ? number <= LAST_NUMBER : age < REPLAY_WINDOW && !(this.accepted & (1 << age));
  }

  private accept(number: number): void {
    const advance = number - this.newest;
    if (advance > 0) {
      this.accepted = advance < REPLAY_WINDOW ? this.accepted << advance : 0;
      this.newest = number;
      this.newestAt = performance.now();
    }
    this.accepted |= 1 << (this.newest - number);
    this.acceptedCount++;
  }
}
