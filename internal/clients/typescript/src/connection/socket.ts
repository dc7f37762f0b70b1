import { WireError } from "../codecs/errors.ts";
import type { Bytes } from "../codecs/writer.ts";
import { PeerError, unreadable } from "./reasons.ts";

/** The part of the standard WebSocket that a Client uses. The ws package's also has it. */
export interface Socket {
  binaryType: string;
  readonly readyState: number;
  readonly bufferedAmount: number;
  send(data: Bytes): void;
  close(code?: number): void;
  /** Closes with no closing handshake. It is not standard, and is used if it is there. */
  terminate?(): void;
  addEventListener(type: "open" | "error", listener: (event: object) => void): void;
  addEventListener(type: "message", listener: (event: { readonly data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { readonly code: number }) => void): void;
}

/** What a Transport tells its owner. */
export interface TransportEvents {
  opened(): void;
  received(piece: Uint8Array): void;
  /** Nothing more can be read. This may be called more than once. */
  ended(why: PeerError): void;
}

// Values of readyState, and a close code.
const SOCKET_CONNECTING = 0;
const SOCKET_OPEN = 1;
const NORMAL_CLOSURE = 1000;

/** A socket queues without limit, so without this one a server that stops reading would use up the page's memory. */
const MAX_SEND_QUEUE = 4_194_304;

/** Returns a function that gives the socket for what was passed to connect. That function throws if the browser refuses the URL. */
export function socketOpener(server: string | URL | Socket): () => Socket {
  if (typeof server !== "string" && "send" in server) return () => server;
  const { WebSocket } = globalThis as { WebSocket?: new (url: string) => Socket };
  if (WebSocket === undefined) {
    throw new TypeError("there is no global WebSocket here, so pass connect a socket, such as new WebSocket(url) from the ws package");
  }
  return () => new WebSocket(server.toString());
}

/** A WebSocket as a stream of bytes. */
export class Transport {
  private readonly socket: Socket;

  constructor(socket: Socket) {
    this.socket = socket;
  }

  /** Starts to report the socket's events. If it is open or closed already, that is reported at once. */
  listen(events: TransportEvents): void {
    const { socket } = this;
    let wasOpen = socket.readyState !== SOCKET_CONNECTING;
    const lost = (detail: string, cause?: unknown): void => {
      // So that a page cannot probe networks, a browser does not tell why a socket failed to open.
      const hint = "the WebSocket did not open; is the address right, and does the server allow this page's origin?";
      events.ended(new PeerError("lost", wasOpen ? detail : hint, "", cause));
    };
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      wasOpen = true;
      events.opened();
    });
    socket.addEventListener("message", ({ data }) => {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- binaryType leaves only these two types.
      if (typeof data !== "string") events.received(new Uint8Array(data as ArrayBuffer));
      else events.ended(unreadable(new WireError("malformed", 0, "needs a binary message, not text", "WebSocket")));
    });
    socket.addEventListener("error", (event) => lost("the WebSocket failed", "error" in event ? event.error : undefined));
    socket.addEventListener("close", ({ code }) => lost(`the WebSocket closed with code ${code}, and the server gave no reason`));
    if (socket.readyState === SOCKET_OPEN) events.opened();
    else if (wasOpen) lost("the WebSocket was closed already");
  }

  /** Queues bytes, or returns why the connection must end. An empty queue takes a message of any size. */
  write(bytes: Bytes): PeerError | undefined {
    // A socket that is closing may still have the server's Goodbye to deliver, and ending now would
    // lose its reason. So these bytes are dropped, like any that are in flight when a connection ends.
    if (this.socket.readyState !== SOCKET_OPEN) return undefined;
    const queued = this.socket.bufferedAmount;
    if (queued > 0 && queued + bytes.length > MAX_SEND_QUEUE) return new PeerError("lost", "over 4 MiB were waiting to be sent");
    this.socket.send(bytes);
    return undefined;
  }

  /** Closes the socket, after what is queued has been sent. */
  close(): void {
    this.socket.close(NORMAL_CLOSURE);
  }

  /** Closes the socket without waiting for the server, where the socket can do so. */
  abort(): void {
    if (this.socket.terminate) this.socket.terminate();
    else this.close();
  }
}
