// Times what a Client adds to the codecs, beside the framing that a game would otherwise write
// by hand. Both use the same codecs and the same fake socket. The arguments are receive,
// receive-batched or send, then a message and a contender.

import { Client, type Message } from "../../../dev/bench/generated/gamewire.ts";
import * as rpg from "../../../dev/bench/generated/rpg.ts";
import { type Contender, serve } from "./external.ts";
import { InstantSocket, frame } from "./fake.ts";
import { checksum } from "./rivals.ts";

const [job, message, name = ""] = process.argv.slice(2);

/** What the two contenders have in common. */
interface Endpoint {
  on<T>(type: Message<T>, handler: (value: T) => void): void;
  send<T>(type: Message<T>, value: T): void;
  close(): void;
}

/** Has no handshake, keep-alive or limits, and needs each WebSocket message to hold whole messages. */
function byHand(socket: InstantSocket): Endpoint {
  const receivers = new Map<number, (content: Uint8Array) => void>();
  socket.addEventListener("message", ({ data }) => {
    if (!(data instanceof ArrayBuffer)) throw new Error("the message is not binary");
    const bytes = new Uint8Array(data);
    const byte = (at: number): number => bytes[at] ?? 0;
    for (let at = 0, end = 0; at < bytes.length; at = end) {
      end = at + 6 + (byte(at + 2) | (byte(at + 3) << 8) | (byte(at + 4) << 16) | (byte(at + 5) << 24));
      if (end < at + 6 || end > bytes.length) throw new Error("the message is cut short");
      receivers.get((byte(at) << 8) | byte(at + 1))?.(bytes.subarray(at + 6, end));
    }
  });
  return {
    on: (type, handler) => receivers.set((type.Class << 8) | type.Flag, (content) => handler(type.decode(content))),
    send: (type, value) => socket.send(frame(type.Class, type.Flag, type.encode(value))),
    close() {},
  };
}

async function connect(socket: InstantSocket): Promise<Endpoint> {
  const client = new Client(rpg.protocol);
  const connecting = client.connect(socket);
  // Version 1, a limit of 1 MiB, and no keep-alive check for days.
  const welcome = frame(255, 4, Uint8Array.of(1, 0, 0, 0x10, 0, 0, 0, 0, 0x40, 0, 0, 0, 0));
  // The empty message of an unknown route takes the pause that follows the handshake.
  for (const bytes of [welcome, frame(0, 0, new Uint8Array())]) socket.deliver({ data: bytes.buffer, code: 0 });
  await connecting;
  return client;
}

const socket = new InstantSocket();
const endpoint = name === "Client" ? await connect(socket) : byHand(socket);

function race<T extends object>(type: Message<T>): (contents: Uint8Array[]) => Contender[] {
  return (contents) => {
    if (job === "send") {
      const values = contents.map((content) => type.decode(content));
      const run = (): void => {
        for (const value of values) endpoint.send(type, value);
      };
      return [{ name, run, check: () => socket.sent.reduce((sum, byte) => sum + byte, 0) }];
    }
    const messages = contents.map((content) => frame(type.Class, type.Flag, content));
    const events: { data: ArrayBuffer; code: number }[] = [];
    while (messages.length > 0) {
      events.push({ data: Uint8Array.from(Buffer.concat(messages.splice(0, job === "receive" ? 1 : 16))).buffer, code: 0 });
    }
    let last: object = {};
    let handled = 0;
    endpoint.on(type, (value) => {
      last = value;
      handled++;
    });
    const run = (): void => {
      handled = 0;
      for (const event of events) socket.deliver(event);
    };
    return [{ name, run, check: () => handled + checksum(last) }];
  };
}

await serve(message === "Input" ? race(rpg.Input) : message === "Inventory" ? race(rpg.Inventory) : race(rpg.Snapshot));
endpoint.close();
