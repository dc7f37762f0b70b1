// The contenders for the tables of internal/dev/bench/forms.go. The arguments are a job, a
// message and the contender's name.

import { deepStrictEqual } from "node:assert";
import * as forms from "../../../dev/bench/generated/forms.ts";
import type { Codec, SnapshotType } from "../../../dev/bench/generated/gamewire.ts";
import { delivering } from "./deliveries.ts";
import { serve } from "./external.ts";

const [job = "", message = "", name = ""] = process.argv.slice(2);

/** Takes the inputs, and returns a function that handles them all and counts them. */
type Preparer = (contents: Uint8Array[]) => () => number;

function requireSame(got: Uint8Array, wanted: Uint8Array): void {
  if (Buffer.compare(got, wanted) !== 0) throw new Error("a value does not give its content back");
}

function coding<T>(codec: Codec<T>): Preparer {
  return (contents) => {
    for (const content of contents) requireSame(codec.encode(codec.decode(content)), content);
    const values = job === "encode" ? contents.map((content) => codec.decode(content)) : [];
    // The last result is kept, so that the engine cannot leave out making it.
    const kept: (T | Uint8Array)[] = [];
    return () => {
      if (job === "encode") for (const value of values) kept[0] = codec.encode(value);
      else for (const content of contents) kept[0] = codec.decode(content);
      return contents.length;
    };
  };
}

/** Splits a tick into the parts that replayedTicks describes. */
function partsOf(tick: Uint8Array): { first: Uint8Array; replay: Uint8Array; plain: Uint8Array } {
  const view = new DataView(tick.buffer, tick.byteOffset);
  let end = 0;
  const next = (): Uint8Array => {
    const start = end + 4;
    end = start + view.getUint32(end, true);
    return new Uint8Array(tick.subarray(start, end));
  };
  return { first: next(), replay: next(), plain: next() };
}

function applying<T, Lists>(type: SnapshotType<T, Lists>): Preparer {
  return (contents) => {
    const ticks = contents.map(partsOf);
    let replica = type.newReplica();
    // A replica refuses a snapshot twice, so each is renumbered to follow the last.
    const apply = (bytes: Uint8Array): void => {
      bytes[0] = ((bytes[0] ?? 0) & 0x80) | ((replica.sequence + 1) >> 8);
      bytes[1] = replica.sequence + 1;
      if (replica.apply(bytes) !== "applied") throw new Error("a snapshot was not applied");
    };
    for (const part of ["first", "replay"] as const) {
      for (const tick of ticks) {
        apply(tick[part]);
        deepStrictEqual(replica.value, type.decode(tick.plain));
      }
    }
    return () => {
      const isOutOfNumbers = replica.sequence + ticks.length > 0x7fff;
      if (isOutOfNumbers) replica = type.newReplica();
      for (const tick of ticks) apply(isOutOfNumbers ? tick.first : tick.replay);
      return ticks.length;
    };
  };
}

const preparers = new Map([
  ["Tree", coding(forms.Tree)],
  ["Flat", coding(forms.Flat)],
  ["ByUnion", applying(forms.ByUnion)],
  ["ByName", applying(forms.ByName)],
  ["ByPointers", applying(forms.ByPointers)],
]);
const deliveries = message === "Parcel" ? await delivering(job, name) : undefined;
const prepare = deliveries?.prepare ?? preparers.get(message);
if (prepare === undefined) throw new Error(`there is no message ${message}`);

await serve((contents) => {
  const run = prepare(contents);
  let count = 0;
  return [{ name, run: () => (count = run()), check: () => count }];
});
deliveries?.close();
