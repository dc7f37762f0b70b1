// TypeScript's runner for the conformance tests. The top of interop_test.go, in
// internal/dev/conformance/shapes, describes the requests.

import type { Codec } from "./generated/gamewire.ts";
import * as shapes from "./generated/shapes.ts";
import { answerRequests, atAnOffset } from "./requests.ts";
import { type Value, format, parse } from "./values.ts";

function isCodec(exported: unknown): exported is Codec<Value> {
  return typeof exported === "object" && exported !== null && "decode" in exported;
}

const codecs = new Map(Object.values<unknown>(shapes).filter(isCodec).map((codec) => [codec.name, codec]));
const kept = new Map<string, Value>();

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

await answerRequests((words) => `ok ${answer(words)}`);
