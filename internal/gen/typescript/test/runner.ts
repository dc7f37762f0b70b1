// TypeScript's runner for the conformance tests. The top of interop_test.go, in
// message/wiregen/internal/shapes, describes the requests.

import { createInterface } from "node:readline";
import { type Codec, WireError } from "./generated/gamewire.ts";
import * as shapes from "./generated/shapes.ts";
import { type Value, format, parse } from "./values.ts";

const causes = { truncated: "Truncated", malformed: "Malformed", "too large": "TooLarge", missing: "Missing" };

function isCodec(exported: unknown): exported is Codec<Value> {
  return typeof exported === "object" && exported !== null && "decode" in exported;
}

const codecs = new Map(Object.values<unknown>(shapes).filter(isCodec).map((codec) => [codec.name, codec]));
const kept = new Map<string, Value>();

/** Returns the bytes in the middle of a larger buffer, as a network library would. */
function atAnOffset(word: string): Uint8Array {
  return Buffer.from(`ffffff${word.slice(1)}ffffff`, "hex").subarray(3, -3);
}

function answer([verb, message = "", ...operand]: string[]): string {
  if (verb === "traits") return "millisecond-times float-durations one-nan";
  const codec = codecs.get(decodeURIComponent(message));
  if (codec === undefined) throw new Error(`there is no message ${message}`);
  if (verb === "read" || verb === "reread") {
    const input = atAnOffset(operand.join(""));
    const value = codec.decode(input);
    input.fill(0xee); // The value must not depend on it.
    kept.set(message, value);
    return format(value);
  }
  if (verb === "write") kept.set(message, parse(operand));
  return format(codec.encode(kept.get(message) ?? null));
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(`ok ${answer(line.split(" "))}`);
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    console.log(`error ${causes[error.cause]} ${encodeURIComponent(error.field)} ${error.offset}`);
  }
}
