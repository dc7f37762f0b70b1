// TypeScript's runner for the script of cases that every client passes against the Go
// server. The top of stream/peer/script_test.go describes the lines. It uses the global
// WebSocket, or the ws package's if its argument is "ws".
//
// It never calls process.exit, so a leaked timer or socket keeps it running and fails the case.

import { createInterface } from "node:readline";
import { WebSocket as PackageSocket } from "ws";
import { Client, PeerError, WireError } from "../../../../stream/peer/internal/generated/gamewire.ts";
import * as v1 from "../../../../stream/peer/internal/generated/v1.ts";
import * as v2 from "../../../../stream/peer/internal/generated/v2.ts";
import * as v3 from "../../../../stream/peer/internal/generated/v3.ts";
import { UDPTransport } from "./udp-transport.ts";

Object.assign(globalThis, { WebTransport: UDPTransport });

let client = new Client(v1.protocol);
let version = "";
let credentials = "";
const cancels = new Map<string, AbortController>();

const print = (...words: (string | number)[]): void => console.log(words.join(" "));
const toWord = (text: string): string => `s${Buffer.from(text).toString("hex")}`;
const fromWord = (word: string): string => Buffer.from(word.slice(1), "hex").toString();

/** Returns the script's CAUSE and TEXT. */
function describe(error: unknown): [string, string] {
  if (error instanceof WireError) return [error.cause === "too large" ? "too-large" : "bad-bytes", "s"];
  if (!(error instanceof PeerError)) throw error;
  if (error.reason === "unreadable") return describe(error.cause);
  return [error.reason === "internal error" ? "internal" : error.reason.replace(" ", "-"), toWord(error.text)];
}

/** Returns what was generated for the version in use, since a client refuses the types of any other. */
function generated(): typeof v1 | typeof v2 | typeof v3 {
  return version === "1" ? v1 : version === "2" ? v2 : v3;
}

function sendNote(text: string): void {
  if (version === "2") client.send(v2.Note, { Text: text, Mood: 7 });
  else client.send(v1.Note, { Text: text });
}

function connect(url: string): void {
  client = new Client(generated().protocol, { credentials });
  if (version === "2") {
    client.on(v2.Note, (note) => print("note", toWord(note.Text), note.Mood));
    client.on(v2.Wave, () => print("wave"));
    client.on(v2.Aim, (aim) => print("aim", aim.N));
    client.onSnapshot(v2.Board, (board, replica) => {
      const pieces = board.Pieces.map(({ ID, X }) => `${ID}=${X}`);
      print("board", board.Tick, ...pieces, ...replica.came("Pieces").map((id) => `+${id}`), ...replica.went("Pieces").map((id) => `-${id}`));
    });
  } else {
    client.on(version === "1" ? v1.Note : v3.Note, (note) => print("note", toWord(note.Text), 0));
  }
  void client.closed.then((why) => print("closed", ...describe(why)));
  client.connect(process.argv[2] === "ws" ? () => new PackageSocket(url) : url).then(() => print("connected"), describe);
}

function startCall(type: typeof v1.Echo, tag: string, text: string, timeout: number): void {
  const abort = new AbortController();
  cancels.set(tag, abort);
  client.call(type, { Text: text }, { timeout, signal: abort.signal }).then(
    (reply) => print("reply", tag, toWord(reply.Text)),
    (error: unknown) => print("failed", tag, ...describe(error)),
  );
}

function burst(count: number, text: string): void {
  for (let i = 0; i < count; i++) sendNote(text);
}

function flood(): void {
  try {
    for (let i = 0; i < 4; i++) sendNote("x".repeat(1000));
    setTimeout(flood, 1);
  } catch (error) {
    if (!(error instanceof PeerError)) throw error;
  }
}

function obey([command, first = "", second = "", third = ""]: string[]): void {
  switch (command) {
    case "credentials":
      credentials = fromWord(first);
      return;
    case "connect":
      version = first;
      return connect(second);
    case "note":
      return sendNote(fromWord(first));
    case "wave":
      return client.send(v2.Wave, {});
    case "aim":
      return client.send(v2.Aim, { N: Number(first), Padding: "x".repeat(Number(second)) });
    case "datagrams":
      return print("datagrams", String(client.usesDatagrams), client.droppedDatagrams);
    case "input":
      return print("input", client.lastInput);
    case "clock":
      return print("clock", Math.round(client.serverTime ?? 0));
    case "echo":
    case "shout":
      return startCall(command === "echo" ? generated().Echo : v2.Shout, first, fromWord(second), Number(third));
    case "cancel":
      return cancels.get(first)?.abort();
    case "burst":
      return burst(Number(first), fromWord(second));
    case "flood":
      return flood();
    case "stall":
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(first));
      return print("resumed");
    case "stats":
      return print("stats", Math.round(client.rtt * 1000), client.skipped);
    case "state":
      return print("state", client.reconnecting ? "reconnecting" : "connected");
    case "close":
      return client.close();
    default:
      throw new Error(`there is no command ${command}`);
  }
}

print("ready ws");
for await (const line of createInterface({ input: process.stdin })) {
  try {
    obey(line.split(" "));
  } catch (error) {
    print("unsent", describe(error)[0]);
  }
}
client.close();
