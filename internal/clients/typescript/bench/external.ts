// Lets the bench command time contenders. internal/dev/bench/external.go describes the lines
// that pass between the two.

import { createInterface } from "node:readline";

/** run handles every input once. check then gives a checksum of its last result. */
export interface Contender {
  readonly name: string;
  readonly run: () => void;
  readonly check: () => number;
}

function time({ run, check }: Contender, atLeast: bigint): string {
  run();
  const start = process.hrtime.bigint();
  let runs = 0;
  let elapsed: bigint;
  do {
    run();
    runs++;
    elapsed = process.hrtime.bigint() - start;
  } while (elapsed < atLeast);
  return `${check()} ${runs} ${elapsed} -1`;
}

/** Reads the inputs, makes the contenders for them, and times each as it is asked for. */
export async function serve(prepare: (contents: Uint8Array[]) => Contender[]): Promise<void> {
  let contenders: Contender[] | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    const words = line.split(" ");
    if (contenders === undefined) {
      contenders = prepare(words.map((hex) => Buffer.from(hex, "hex")));
      console.log(contenders.map(({ name }) => name).join("\t"));
    } else {
      const asked = contenders[Number(words[0])];
      if (asked === undefined) throw new Error(`there is no contender for "${line}"`);
      console.log(time(asked, BigInt(words[1] ?? 0)));
    }
  }
}
