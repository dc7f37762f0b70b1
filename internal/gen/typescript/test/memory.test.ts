// The budget rests on estimates, so these tests hold it to what the engine really takes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Codec, WireError, memoryInUse, shapes, zero } from "./support.ts";

/** The heap also grows by what the engine allocates for itself meanwhile, such as compiled code. */
const ENGINE_MEMORY = 512 * 1024;

/** Returns a message of zeros, but for a list at that offset whose elements all have the same bytes. */
function withList<T>(codec: Codec<T>, offset: number, count: number, element: number[]): Uint8Array {
  const empty = codec.encode(zero(codec));
  const paddedCount = [count | 0x80, (count >> 7) | 0x80, (count >> 14) | 0x80, count >> 21];
  return Buffer.concat([empty.subarray(0, offset), Uint8Array.from(paddedCount), Buffer.alloc(count * element.length, Uint8Array.from(element)), empty.subarray(offset + 1)]);
}

/** Decodes ever longer lists. Each must stay within the budget, until one is refused. */
function holdsToBudget<T>(name: string, codec: Codec<T>, offset: number, element: number[]): void {
  void test(`${name} stay within the budget`, () => {
    const measure = (input: Uint8Array): [T, number] => {
      const before = memoryInUse();
      return [codec.decode(input), memoryInUse() - before];
    };
    for (let count = 2000; count < 2e6; count *= 2) {
      const input = withList(codec, offset, count, element);
      try {
        const [, used] = measure(input);
        assert.ok(used <= 4 * 2 ** 20 + 32 * input.length + ENGINE_MEMORY, `${input.length} bytes took ${used}`);
      } catch (error) {
        if (!(error instanceof WireError)) throw error;
        assert.equal(error.cause, "too large");
        assert.ok(count > 2000, "the shortest list was refused");
        return;
      }
    }
    assert.fail("no list was refused");
  });
}

holdsToBudget("one-byte structs", shapes.Hungry, 0, [1]);
holdsToBudget("absent extensions", shapes.Hungry, 1, [1]);
holdsToBudget("optional structs", shapes.Hungry, 2, [1, 1]);
holdsToBudget("lists of byte slices", shapes.Hungry, 5, [1, 0]);
holdsToBudget("empty maps", shapes.Hungry, 6, [0]);
holdsToBudget("structs of empty lists", shapes.Hungry, 7, [0, 0]);

void test("ordinary large messages decode", () => {
  const count = 200_000;
  const entities = Array.from({ length: count }, (_, ID) => ({ ID, Pos: { X: 0.5, Y: 1.5 }, Name: "ab", Health: 1, Alive: true }));
  assert.equal(shapes.Snapshot.decode(shapes.Snapshot.encode({ Tick: 0n, Entities: entities })).Entities.length, count);
  const fighters = entities.map(({ Pos }) => ({ ID: 1, Pos, Health: 2 }));
  assert.equal(shapes.Arena.decode(shapes.Arena.encode({ Tick: 0, Fighters: fighters })).Fighters.length, count);
  const Set = new Map(entities.map(({ ID }) => [ID, {}]));
  assert.equal(shapes.Maps.decode(shapes.Maps.encode({ ...zero(shapes.Maps), Set })).Set.size, count);
  const Words = [Array.from({ length: 5 * count }, () => "a")];
  assert.deepEqual(shapes.Lists.decode(shapes.Lists.encode({ ...zero(shapes.Lists), Words })).Words, Words);
});
