// The script's server lets plain UDP stand for WebTransport, so its runner does the same.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";

/** As much of WebTransport as a Client uses, on a UDP socket. */
export class UDPTransport {
  private readonly socket = createSocket("udp4");
  readonly ready = once(this.socket, "connect");
  readonly closed = new Promise((resolve) => this.socket.on("close", resolve));
  readonly datagrams = {
    maxDatagramSize: 1200,
    readable: new ReadableStream<Uint8Array>({ start: (queue) => void this.socket.on("message", (datagram) => queue.enqueue(datagram)) }),
    writable: new WritableStream<Uint8Array>({ write: (datagram) => this.socket.send(datagram) }),
  };

  constructor(url: string, options: object) {
    assert.deepEqual(options, { serverCertificateHashes: [{ algorithm: "sha-256", value: new Uint8Array(32).fill(7) }] });
    const { hostname, port } = new URL(url);
    this.socket.on("error", () => {}); // a datagram found the port closed
    this.socket.bind(0, "127.0.0.1", () => this.socket.connect(Number(port), hostname));
  }

  close(): void {
    this.socket.close();
  }
}
