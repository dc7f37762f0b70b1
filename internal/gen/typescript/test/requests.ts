// What the runners for the conformance tests share.

import { createInterface } from "node:readline";
import { WireError } from "./generated/gamewire.ts";

const causes = { truncated: "Truncated", malformed: "Malformed", "too large": "TooLarge", missing: "Missing" };

/** Returns the bytes in the middle of a larger buffer, as a network library would. */
export function atAnOffset(word: string): Uint8Array {
  return Buffer.from(`ffffff${word.slice(1)}ffffff`, "hex").subarray(3, -3);
}

/** Prints the answer to each line of the standard input, or the WireError that it causes. */
export async function answerRequests(answer: (words: string[]) => string): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      console.log(answer(line.split(" ")));
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      console.log(`error ${causes[error.cause]} ${encodeURIComponent(error.field)} ${error.offset}`);
    }
  }
}
