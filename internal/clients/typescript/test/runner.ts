// TypeScript's runner for the conformance tests. Its argument is a generated file. The package
// comment of internal/dev/conformance/runner describes the requests.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import type { Codec, Replica, WireError } from "./generated/gamewire.ts";
import { type Value, format, parse } from "./values.ts";

type AnyReplica = Omit<Replica<null, Record<string, unknown>>, "value"> & { readonly value: Value };

/** A generated codec. Only that of a snapshot has newReplica. */
type Type = Codec<Value> & { readonly newReplica: () => AnyReplica };

function isType(exported: unknown): exported is Type {
  return typeof exported === "object" && exported !== null && "decode" in exported;
}

// Each generated file may have a copy of the runtime of its own, and so another class.
function isWireError(error: unknown): error is WireError {
  return error instanceof Error && error.name === "WireError";
}

const generated: unknown = await import(pathToFileURL(process.argv[2] ?? "").href);
const types = new Map(Object.values(generated ?? {}).filter(isType).map((type) => [type.name, type]));
const kept = new Map<string, Value>();
let replica: AnyReplica | undefined;

/** Passes use the bytes in the middle of a larger buffer, as a network library would, and then spoils them. */
function withBytes<T>(word: string, use: (bytes: Uint8Array) => T): T {
  const bytes = Buffer.from(`ffffff${word.slice(1)}ffffff`, "hex").subarray(3, -3);
  const result = use(bytes);
  bytes.fill(0xee);
  return result;
}

function answerAboutMessage(verb: string, message: string, operand: string[]): string {
  const type = types.get(decodeURIComponent(message));
  if (type === undefined) throw new Error(`there is no message ${message}`);
  if (verb === "replica") {
    replica = type.newReplica();
    return "ok";
  }
  if (verb === "read" || verb === "reread") {
    const value = withBytes(operand.join(""), type.decode);
    kept.set(message, value);
    return `ok ${format(value)}`;
  }
  if (verb === "write") kept.set(message, parse(operand));
  return `ok ${format(type.encode(kept.get(message) ?? null))}`;
}

function answerAboutReplica(current: AnyReplica, verb: string, operands: string[]): string {
  if (verb === "came" || verb === "went") {
    const entities = operands.flatMap((path) => current[verb](path.replace(/^\w+\./, "")).map((keys) => [path, keys].flat().join(":")));
    return ["ok", ...entities].join(" ");
  }
  if (verb === "value") return `ok ${format(current.value)}`;
  const result = withBytes(operands.join(""), (bytes) => current.apply(bytes));
  return result === "applied" ? `ok ${current.sequence}` : result.replace(" ", "");
}

function answer([verb = "", ...operands]: string[]): string {
  if (verb === "traits") return "ok millisecond-times float-durations one-nan";
  if (!["apply", "value", "came", "went"].includes(verb)) return answerAboutMessage(verb, operands[0] ?? "", operands.slice(1));
  if (replica === undefined) throw new Error(`${verb} came before replica`);
  return answerAboutReplica(replica, verb, operands);
}

const causes = { truncated: "Truncated", malformed: "Malformed", "too large": "TooLarge", missing: "Missing" };

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(answer(line.trim().split(" ")));
  } catch (error) {
    if (!isWireError(error)) throw error;
    console.log(`error ${causes[error.cause]} ${encodeURIComponent(error.field)} ${error.offset}`);
  }
}
