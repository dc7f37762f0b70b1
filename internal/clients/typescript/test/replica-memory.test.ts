// A replica's history is bounded, and so is what a small input can make it allocate.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bits, unchanged } from "./bits.ts";
import { Hungry, Keys } from "./generated/worlds.ts";
import { memoryInUse, refuses } from "./support.ts";

const MiB = 2 ** 20;

/** Returns a Hungry with that many rows, and that many zero bytes after it. */
const manyRows = (count: number, padding: number): Uint8Array => new Bits(1, 0).bits("1").addRows(count).bits("0 0 0").zeros(padding).bytes();

void test("an input adds at most a row for each of its bits", () => {
  const replica = Hungry.newReplica();
  const before = memoryInUse();
  refuses(() => replica.apply(manyRows(500_000, 100)), "too large", "Hungry.Rows");
  assert.ok(memoryInUse() - before < MiB);
  assert.equal(replica.apply(manyRows(800, 100)), "applied");
  assert.equal(replica.value?.Rows.length, 800);
});

void test("the history stops growing at 64 states", () => {
  const replica = Hungry.newReplica();
  replica.apply(manyRows(10_000, 1250));
  const before = memoryInUse();
  for (let sequence = 2; sequence <= 500; sequence++) assert.equal(replica.apply(unchanged(sequence, Math.min(sequence - 1, 63))), "applied");
  // Each state takes about 100 kB.
  assert.ok(memoryInUse() - before < 8 * MiB);
  assert.equal(replica.value?.Rows.length, 10_000);
});

void test("the history drops its oldest states past 64 MiB", () => {
  const replica = Keys.newReplica();
  const longName = (size: number): Uint8Array => new Bits(1, 0).bits("1 000000000").addRows(1).blob([], size).bits("0").bytes();
  refuses(() => replica.apply(longName(16 * MiB)), "too large", "Keys");
  assert.equal(replica.apply(longName(15 * MiB)), "applied");
  for (let sequence = 2; sequence <= 9; sequence++) replica.apply(unchanged(sequence, 1));
  assert.equal(replica.apply(unchanged(10, 5)), "no baseline");
  assert.equal(replica.apply(unchanged(10, 4)), "applied");
});

/** Returns a full Hungry whose one store has count elements, each of which is a byte here and an object once read. */
function store(sequence: number, count: number): Uint8Array {
  const head = [(count & 0x7f) | 0x80, ((count >> 7) & 0x7f) | 0x80, count >> 14];
  return new Bits(sequence, 0).bits("1 0").addRows(1).blob(head, count).bits("0").bytes();
}

void test("the history holds contents as bytes, and can go back to one", () => {
  const replica = Hungry.newReplica();
  const before = memoryInUse();
  for (let sequence = 1; sequence <= 40; sequence++) assert.equal(replica.apply(store(sequence, 50_000 + sequence)), "applied");
  // Each value takes 2 MB.
  assert.ok(memoryInUse() - before < 8 * MiB);
  assert.equal(replica.apply(unchanged(41, 40)), "applied");
  assert.equal(replica.value?.Stores[0]?.Loose.length, 50_001);
});
