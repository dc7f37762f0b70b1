// A server's end of a connection, in memory.

import type { Socket } from "../../../dev/bench/generated/gamewire.ts";

/** An open WebSocket that keeps only the last bytes that it was given. */
export class InstantSocket implements Socket {
  binaryType = "arraybuffer";
  readyState = 1;
  bufferedAmount = 0;
  sent: Uint8Array = new Uint8Array();
  deliver: (event: { data: unknown; code: number }) => void = () => {};

  addEventListener(type: string, listener: InstantSocket["deliver"]): void {
    if (type === "message") this.deliver = listener;
  }

  send(data: Uint8Array): void {
    this.sent = data;
  }

  close(): void {}
}

/** Returns a message with its header. */
export function frame(Class: number, Flag: number, content: Uint8Array): Uint8Array {
  const size = content.length;
  const bytes = new Uint8Array(6 + size);
  bytes[0] = Class;
  bytes[1] = Flag;
  for (let i = 0; i < 4; i++) bytes[2 + i] = size >> (8 * i);
  bytes.set(content, 6);
  return bytes;
}
