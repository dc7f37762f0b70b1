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
  /** Nothing more can be read. It is the last event. */
  ended(why: PeerError): void;
}

// Values of readyState, and a close code.
const SOCKET_CONNECTING = 0;
const SOCKET_OPEN = 1;
const NORMAL_CLOSURE = 1000;

/** Where a Client connects: a ws: or wss: URL, a function that makes a new socket each time, or one socket that nothing has used. */
export type SocketSource = string | URL | (() => Socket) | Socket;

/** Whether there is only the one socket, so that a session could not resume. */
export function isLoneSocket(server: SocketSource): server is Socket {
  return typeof server === "object" && "send" in server;
}

/** Returns a function that gives a socket to that server. That function throws if the browser refuses the URL. */
export function socketOpener(server: SocketSource): () => Socket {
  if (typeof server === "function") return server;
  if (isLoneSocket(server)) return () => server;
  const { WebSocket } = globalThis as { WebSocket?: new (url: string) => Socket };
  if (WebSocket === undefined) {
    throw new TypeError("there is no global WebSocket here, so pass connect a function such as () => new WebSocket(url), from the ws package");
  }
  const url = server.toString();
  return () => new WebSocket(url);
}

/** A WebSocket as a stream of bytes. */
export class Transport {
  /** Who is told of the socket's events. It is undefined once the socket has ended or been closed. */
  events: TransportEvents | undefined;
  private socket: Socket | undefined;

  constructor(events: TransportEvents) {
    this.events = events;
  }

  /** How many bytes wait to be sent. */
  get queued(): number {
    return this.socket?.readyState === SOCKET_OPEN ? this.socket.bufferedAmount : 0;
  }

  /** Makes the socket. If that fails, or it is open or closed already, that is reported at once. */
  open(openSocket: () => Socket): void {
    try {
      this.socket = openSocket();
    } catch (error) {
      // The error's own message may quote the URL, which may hold a token.
      this.end(new PeerError("lost", "the WebSocket could not be made; is the URL valid, and is it wss: if the page is https:?", "", error));
      return;
    }
    this.listen(this.socket);
  }

  /** Queues bytes. */
  send(bytes: Bytes): void {
    // A socket that is closing may still have the server's Goodbye to deliver, and ending now would
    // lose its reason. So these bytes are dropped, like any that are in flight when a socket ends.
    if (this.socket?.readyState === SOCKET_OPEN) this.socket.send(bytes);
  }

  /** Closes the socket, after what is queued has been sent. */
  close(): void {
    this.events = undefined;
    this.socket?.close(NORMAL_CLOSURE);
  }

  /** Closes the socket without waiting for the server, where the socket can do so. */
  abort(): void {
    this.events = undefined;
    if (this.socket?.terminate) this.socket.terminate();
    else this.close();
  }

  private listen(socket: Socket): void {
    let wasOpen = socket.readyState !== SOCKET_CONNECTING;
    const lost = (detail: string, cause?: unknown): void => {
      // So that a page cannot probe networks, a browser does not tell why a socket failed to open.
      const hint = "the WebSocket did not open; is the address right, and does the server allow this page's origin?";
      this.end(new PeerError("lost", wasOpen ? detail : hint, "", cause));
    };
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => {
      wasOpen = true;
      this.events?.opened();
    });
    socket.addEventListener("message", ({ data }) => {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- binaryType leaves only these two types.
      if (typeof data !== "string") this.events?.received(new Uint8Array(data as ArrayBuffer));
      else this.end(unreadable(new WireError("malformed", 0, "needs a binary message, not text", "WebSocket")));
    });
    socket.addEventListener("error", (event) => lost("the WebSocket failed", "error" in event ? event.error : undefined));
    socket.addEventListener("close", ({ code }) => lost(`the WebSocket closed with code ${code}, and the server gave no reason`));
    if (socket.readyState === SOCKET_OPEN) this.events?.opened();
    else if (wasOpen) lost("the WebSocket was closed already");
  }

  private end(why: PeerError): void {
    const { events } = this;
    this.events = undefined;
    events?.ended(why);
  }
}
