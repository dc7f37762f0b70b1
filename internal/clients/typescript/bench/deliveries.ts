// Times one Client as it sends or receives on a plain stream, in a session or in datagrams.
// The server is in memory, so the host's own work for a WebSocket or a WebTransport is left out.

import * as forms from "../../../dev/bench/generated/forms.ts";
import { Client } from "../../../dev/bench/generated/gamewire.ts";
import { InstantSocket, frame } from "./fake.ts";

/** How many bytes a server reads between two Pings. */
const PING_AFTER = 65_536;
/** How many bytes of messages fit one of its datagrams. */
const PIECE_SIZE = 1185;

let handled = 0;
let sentBytes = 0;

class CountingSocket extends InstantSocket {
  override send(data: Uint8Array): void {
    sentBytes += data.length;
    if (data[0] !== 255) handled++;
  }
}

const forever = new Promise<never>(() => {});
const written = Promise.resolve();

function write(datagram: Uint8Array): Promise<void> {
  const isHeartbeat = datagram.length === 23;
  if (!isHeartbeat) handled++;
  return written;
}

class InstantWebTransport {
  readonly ready = written;
  readonly closed = forever;
  readonly datagrams = {
    maxDatagramSize: 1200,
    readable: { getReader: () => ({ read: () => forever }) },
    writable: { getWriter: () => ({ desiredSize: 1, write }) },
  };

  close(): void {}
}

/** Returns a message's datagrams, with no numbers yet. */
function datagramsOf(content: Uint8Array): Uint8Array[] {
  const size = content.length < 0x80 ? [content.length] : [content.length | 0x80, content.length >> 7];
  const message = Buffer.concat([Uint8Array.of(forms.Postcard.Class, forms.Postcard.Flag, ...size), content]);
  const count = Math.ceil(message.length / PIECE_SIZE);
  return Array.from({ length: count }, (_, i) => {
    const head = Uint8Array.of(0, 0, 0, 0, i + 1 < count ? i | 0x80 : i);
    return new Uint8Array(Buffer.concat([head, message.subarray(i * PIECE_SIZE, (i + 1) * PIECE_SIZE), new Uint8Array(10)]));
  });
}

/** Connects a Client in that way. What prepare returns sends or receives each content, and counts them. */
export async function delivering(job: string, way: string): Promise<{ prepare: (contents: Uint8Array[]) => () => number; close: () => void }> {
  Object.assign(globalThis, { WebTransport: InstantWebTransport });
  const socket = new CountingSocket();
  const deliver = (bytes: Uint8Array): void => socket.deliver({ data: bytes.buffer, code: 0 });
  const client = new Client(forms.protocol);
  const type = way === "datagrams" ? forms.Postcard : forms.Parcel;
  client.on(type, () => handled++);
  const connecting = client.connect(() => socket);
  // Version 3, limits of 1 MiB, and no keep-alive check for days. A session has a window and a secret.
  const welcome = [3, 0, 0, 0x10, 0, 0, 0, 0, 0x40, 0, 0, 0, 0, 0, 0, 0x10, 0];
  if (way === "datagrams") deliver(frame(255, 20, Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0, 10, ...new Uint8Array(12))));
  deliver(frame(255, 4, Uint8Array.of(...welcome, ...new Uint8Array(way === "session" ? 20 : 0).fill(1))));
  deliver(frame(255, 21, Uint8Array.of(1)));
  await connecting;
  await new Promise((resolve) => setTimeout(resolve));

  const ping = frame(255, 6, new Uint8Array(12));
  let sentAtPing = 0;
  // Confirms what had been sent by the last Ping, so that a session always holds some bytes.
  const confirm = (): void => {
    new DataView(ping.buffer).setUint32(ping.length - 4, sentAtPing, true);
    sentAtPing = sentBytes;
    deliver(ping);
  };

  const sending = (content: Uint8Array): (() => void) => {
    const value = type.decode(content);
    return () => {
      client.send(type, value);
      if (sentBytes - sentAtPing >= PING_AFTER) confirm();
    };
  };
  const receiving = (content: Uint8Array): (() => void) => {
    const bytes = frame(type.Class, type.Flag, content);
    return () => deliver(bytes);
  };
  // A WebTransport gives each datagram through a promise, which a timed loop cannot await. So they go straight to the path.
  const { path } = client["connection"];
  let number = 0;
  const receivingDatagrams = (content: Uint8Array): (() => void) => {
    const datagrams = datagramsOf(content);
    return () => {
      for (const datagram of datagrams) {
        number++;
        for (let i = 0; i < 4; i++) datagram[i] = number >> (8 * i);
        path?.["receive"](datagram);
      }
    };
  };

  const prepare = (contents: Uint8Array[]): (() => number) => {
    const steps = contents.map(job === "send" ? sending : way === "datagrams" ? receivingDatagrams : receiving);
    return () => {
      handled = 0;
      for (const step of steps) step();
      if (job !== "send") confirm();
      return handled;
    };
  };
  return { prepare, close: () => client.close() };
}
