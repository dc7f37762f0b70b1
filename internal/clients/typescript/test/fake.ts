// A socket, a server and a clock that the connection's tests drive by hand.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { setImmediate } from "node:timers/promises";
import { type Call, Client, type ClientOptions, type Message, PeerError, type Reason, type Socket, call, codec, message, readString, writeString } from "./generated/gamewire.ts";
import { fromHex } from "./support.ts";

const owner = {};

/** Two messages and a call, whose content is one string. */
export const Chat: Message<string> = message(1, 1, codec(owner, "Chat", readString, writeString));
export const News: Message<string> = message(1, 2, codec(owner, "News", readString, writeString));
export const Ask: Call<string, string> = call(4, 2, codec(owner, "Ask", readString, writeString), () => codec(owner, "Told", readString, writeString));

/** Its fingerprint and digest are those of testdata/control.json. */
export const protocol = { names: { 0x0101: "Chat", 0x0102: "News", 0x0402: "Ask" }, fingerprint: "0101aabbccdd00", digest: "a90d5300f875cdfb795536a7e0cbeee2", owner };

/** Returns a little-endian uint32 in hex. */
export function u32(value: number): string {
  return Buffer.from(Uint32Array.of(value).buffer).toString("hex");
}

/** Returns a string with its count, in hex. */
export function text(value: string): string {
  return Buffer.from(Chat.encode(value)).toString("hex");
}

/** Returns a whole message in hex, given its Class and Flag and its content in hex. */
export function packet(route: string, content = ""): string {
  return route + u32(content.length / 2) + content;
}

export const chat = (value: string): string => packet("0101", text(value));
export const welcome = (limit = 65536, interval = 5000, patience = 3): string => packet("ff04", "01" + u32(limit) + u32(interval) + u32(patience));
/** Returns a Welcome that also says how much the server may send. */
export const welcomeSending = (most: number): string => packet("ff04", welcome().slice(12) + u32(most));
export const goodbye = (reason: string, why = ""): string => packet("ff05", reason + text(why));
export const ping = (stamp: number, micros = 0): string => packet("ff06", u32(stamp) + u32(micros));
export const pong = (stamp: number): string => packet("ff07", u32(stamp));
export const reply = (id: number, value: string): string => packet("ff09", u32(id) + text(value));
export const cancel = (id: number): string => packet("ff0b", u32(id));

/** Waits until every microtask has run. */
export const settled = (): Promise<void> => setImmediate();

/** A WebSocket whose other end is the test. Its events are synchronous, as those of the ws package can be. */
export class FakeSocket implements Socket {
  binaryType = "blob";
  readyState = 0;
  bufferedAmount = 0;
  private sent: string[] = [];
  private readonly listeners = new Map<string, (event: { data: unknown; code: number }) => void>();

  addEventListener(type: string, listener: (event: { data: unknown; code: number }) => void): void {
    this.listeners.set(type, listener);
  }

  send(data: Uint8Array): void {
    assert.equal(this.readyState, 1, "send on a socket that is not open");
    this.sent.push(Buffer.from(data).toString("hex"));
  }

  close(): void {
    this.readyState = 2;
  }

  /** Returns the WebSocket messages that the client has sent since the last call, in hex. */
  drain(): string[] {
    return this.sent.splice(0);
  }

  emit(type: "open" | "message" | "error" | "close", data?: unknown): void {
    if (type !== "message") this.readyState = type === "open" ? 1 : 3;
    this.listeners.get(type)?.({ data, code: 1006 });
  }

  /** Delivers each argument as one WebSocket message. */
  deliver(...hex: string[]): void {
    assert.equal(this.binaryType, "arraybuffer");
    for (const piece of hex) this.emit("message", fromHex(piece).buffer);
  }
}

/** Replaces the timers for one test. */
export class Clock {
  private now = 0;
  private lastID = 0;
  private readonly timers = new Map<number, { due: number; run: () => void }>();

  constructor(t: TestContext) {
    t.mock.method(performance, "now", () => this.now);
    t.mock.method(globalThis, "clearTimeout", (id: number) => this.timers.delete(id));
    t.mock.method(globalThis, "setTimeout", (run: () => void, delay: number) => {
      assert.ok(delay < 2 ** 31, "a real timer with this delay would fire at once");
      this.timers.set(++this.lastID, { due: this.now + delay, run });
      return this.lastID;
    });
  }

  get running(): number {
    return this.timers.size;
  }

  /** Lets time pass, with each timer firing when it is due. */
  pass(ms: number): void {
    const until = this.now + ms;
    for (;;) {
      const first = Math.min(until, ...Array.from(this.timers.values(), ({ due }) => due));
      const next = [...this.timers].find(([, { due }]) => due === first);
      if (next === undefined) break;
      this.now = Math.max(this.now, next[1].due);
      this.timers.delete(next[0]);
      next[1].run();
    }
    this.now = until;
  }

  /** Lets time pass with no timer firing, as in a background tab. */
  throttle(ms: number): void {
    this.now += ms;
  }

  /** Lets time pass with no timer firing, as in a frozen tab, and then fires those that are overdue. */
  stall(ms: number): void {
    this.now += ms;
    this.pass(0);
  }
}

/** A client under test, with the Chat messages that it has handled. */
export interface Rig {
  readonly client: Client;
  readonly socket: FakeSocket;
  readonly clock: Clock;
  readonly seen: string[];
}

/** Returns a client that has not connected. After the test it is closed, and must have left no timer. */
export function rig(t: TestContext, options?: ClientOptions): Rig {
  const made: Rig = { client: new Client(protocol, options), socket: new FakeSocket(), clock: new Clock(t), seen: [] };
  made.client.on(Chat, (line) => made.seen.push(line));
  t.after(() => {
    made.client.close();
    assert.equal(made.clock.running, 0, "timers are left");
  });
  return made;
}

/** Returns a client that has had that Welcome. */
export async function connected(t: TestContext, terms = welcome(), options?: ClientOptions): Promise<Rig> {
  const made = rig(t, options);
  const connecting = made.client.connect(made.socket);
  made.socket.emit("open");
  made.socket.deliver(terms);
  await connecting;
  made.socket.drain();
  return made;
}

/** Checks that a promise rejects, or that a client's closed resolves, with that reason. It returns the error. */
export async function endsWith(promise: Promise<unknown>, reason: Reason): Promise<PeerError> {
  const error = await Promise.race([promise.catch((thrown: unknown) => thrown), settled().then(() => "it is still pending")]);
  assert.ok(error instanceof PeerError, String(error));
  assert.equal(error.reason, reason, error.message);
  return error;
}
