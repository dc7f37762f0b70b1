// The connection part is the client of a stream/peer server. These names are for programs.
export type { WaitOptions } from "./calls.ts";
export { Client, type ClientOptions, type OneWay } from "./client.ts";
export { PeerError, type Reason } from "./reasons.ts";
export type { Socket } from "./socket.ts";
