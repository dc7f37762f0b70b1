// The lobby's client in TypeScript, with the commands of the Go one. Write its imports with
// `go generate ./examples/lobby`, and start a server with
// `go run ./examples/lobby -ws 127.0.0.1:7101 serve`. Then, on Node 22.18 or later:
//
//	LOBBY_PASSWORD=sesame node examples/lobby/typescript/main.ts -size 2 open "Best of three"
//	node examples/lobby/typescript/main.ts list
//	LOBBY_PASSWORD=sesame node examples/lobby/typescript/main.ts enter 1
//
// Node 20 needs a bundler, and the flag --experimental-websocket. Only this file uses Node:
// lobby.ts also runs in a browser.

import { parseArgs } from "node:util";
import { PeerError } from "./generated/gamewire.ts";
import { EnterRoom, OpenRoom } from "./generated/messages.ts";
import { listRooms, play, printable } from "./lobby.ts";

const usage = "usage: lobby [-addr URL] list | [-size N] [-rule N] open TITLE | enter ROOM";

/** Pads a password with zeros. */
function password(secret: string): Uint8Array {
  const padded = new Uint8Array(20);
  if (new TextEncoder().encodeInto(secret, padded).read < secret.length) throw new Error(`LOBBY_PASSWORD is over ${padded.length} bytes long`);
  return padded;
}

async function run(args: string[], secret: string): Promise<void> {
  const { values, positionals } = parseArgs({
    args: args.map((arg) => arg.replace(/^-(addr|size|rule)(=|$)/, "-$&")), // Go's flags have one dash
    options: { addr: { type: "string", default: "ws://127.0.0.1:7101/" }, size: { type: "string", default: "2" }, rule: { type: "string", default: "0" } },
    allowPositionals: true,
  });
  const [command, operand = ""] = positionals;
  const Password = password(secret);
  if (command === "list" && positionals.length === 1) return listRooms(values.addr, console.log);
  if (command === "open" && positionals.length === 2) {
    return play(values.addr, OpenRoom, { Title: operand, Size: Number(values.size), Password, Rule: Number(values.rule) }, console.log);
  }
  if (command === "enter" && positionals.length === 2 && /^\d+$/.test(operand)) {
    return play(values.addr, EnterRoom, { RoomID: BigInt(operand), Password }, console.log);
  }
  throw new Error(usage);
}

// The environment, unlike the arguments, is hidden from other users.
run(process.argv.slice(2), process.env["LOBBY_PASSWORD"] ?? "").catch((error: unknown) => {
  if (error instanceof PeerError && error.reason === "refused") console.error("lobby: refused:", printable(error.text));
  else console.error("lobby:", error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
