import assert from "node:assert/strict";
import { type Cause, type Codec, WireError } from "./generated/gamewire.ts";

export * as shapes from "./generated/shapes.ts";
export { type Cause, type Codec, WireError };

/** Returns the bytes that some hex spells. It may have spaces. */
export function fromHex(hex: string): Uint8Array {
  return Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
}

/** Returns the value of a message whose fields are all zero or empty. */
export function zero<T>(codec: Codec<T>): T {
  for (let size = 0; size < 2000; size++) {
    try {
      return codec.decode(new Uint8Array(size));
    } catch (error) {
      if (!(error instanceof WireError) || error.cause !== "truncated") throw error;
    }
  }
  throw new Error(`no run of zeros is a ${codec.name}`);
}

/** Checks that run throws a WireError with that cause and field, and returns it. */
export function refuses(run: () => unknown, cause: Cause, field: string): WireError {
  try {
    run();
  } catch (error) {
    assert.ok(error instanceof WireError, String(error));
    assert.deepEqual([error.cause, error.field], [cause, field], error.message);
    return error;
  }
  return assert.fail(`${field} was not refused`);
}

/** Returns the bytes of the heap and of ArrayBuffers that are in use. */
export function memoryInUse(): number {
  assert.ok(gc, "run Node with --expose-gc");
  gc();
  gc(); // ArrayBuffers are freed one collection late.
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
