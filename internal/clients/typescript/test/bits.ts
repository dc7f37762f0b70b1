// Writes snapshots item by item, as "Snapshots" in docs/wire-formats.md lists them.

/** A snapshot that is being written. Each method returns it. */
export class Bits {
  private readonly ones: number[] = [];
  private length = 0;

  /** Starts a snapshot whose one baseline is age ticks old, or a full one if age is 0. */
  constructor(sequence: number, age: number) {
    this.bits(sequence.toString(2).padStart(16, "0")).number(age).number(0);
  }

  /** Writes ones and zeros, which may have spaces between them. */
  bits(text: string): this {
    for (const bit of text.replaceAll(" ", "")) {
      if (bit === "1") this.ones.push(this.length);
      this.length++;
    }
    return this;
  }

  number(value: number, order = 0): this {
    const digits = value.toString(2);
    if (value < 2 ** order) return this.bits((value + 2 ** order).toString(2));
    return this.bits("0".repeat(digits.length - order) + digits);
  }

  zeros(bytes: number): this {
    this.length += 8 * bytes;
    return this;
  }

  /** Starts a table that was empty, with rows whose keys count up from 1. */
  addRows(count: number): this {
    return this.bits("1 1").number(count).bits("10 1 1 1 1");
  }

  /** Writes a plain group of one blob, which is head and then that many zeros, and ends the group. */
  blob(head: readonly number[], zeros: number): this {
    this.bits("1").number(head.length + zeros + 1, 3);
    for (const byte of head) this.bits(byte.toString(2).padStart(8, "0"));
    return this.zeros(zeros).bits("0");
  }

  bytes(): Uint8Array {
    const bytes = new Uint8Array(Math.ceil(this.length / 8));
    for (const at of this.ones) bytes[at >> 3] = (bytes[at >> 3] ?? 0) | (0x80 >> (at & 7));
    return bytes;
  }
}

/** Returns a snapshot that is the same as its baseline. */
export function unchanged(sequence: number, age: number): Uint8Array {
  return new Bits(sequence, age).bits("0").bytes();
}
