// Values that Go cannot have, and so the conformance tests cannot send.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { type Cause, type Codec, fromHex, refuses, shapes, zero } from "./support.ts";

/** Checks that each value is refused as that field, in a message that is otherwise valid. */
function refusesField<T extends object>(codec: Codec<T>, field: keyof T & string, cause: Cause, values: unknown[], inner = ""): void {
  const path = `${codec.name}.${field}${inner}`;
  void test(`${path} refuses what is ${cause}`, () => {
    for (const value of values) refuses(() => codec.encode({ ...zero(codec), [field]: value }), cause, path);
  });
}

const notNumbers = [undefined, null, "1", 1n, true, {}, Symbol("1")];
const ranges = {
  Int8: [-128, 127],
  Uint8: [0, 255],
  Int16: [-32768, 32767],
  Uint16: [0, 65535],
  Int32: [-(2 ** 31), 2 ** 31 - 1],
  Uint32: [0, 2 ** 32 - 1],
} as const;

for (const field of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32"] as const) {
  const [min, max] = ranges[field];
  const tooLarge = [min - 1, max + 1, 2 ** 32 + 1, Infinity];
  const malformed = [0.5, NaN, ...notNumbers];
  refusesField(shapes.Numbers, field, "too large", tooLarge);
  refusesField(shapes.Numbers, field, "malformed", malformed);
  const integers = (value: unknown): object => ({ ...zero(shapes.Varints).All, [field]: value });
  refusesField(shapes.Varints, "All", "too large", tooLarge.map(integers), `.${field}`);
  refusesField(shapes.Zigzags, "All", "malformed", malformed.map(integers), `.${field}`);
}

refusesField(shapes.Numbers, "Int64", "too large", [2n ** 63n, -(2n ** 63n) - 1n]);
refusesField(shapes.Numbers, "Uint64", "too large", [2n ** 64n, -1n]);
refusesField(shapes.Numbers, "Int64", "malformed", [1, "1", undefined]);
refusesField(shapes.Numbers, "Bool", "malformed", [0, 1, "", undefined]);
refusesField(shapes.Numbers, "Float32", "too large", [3.5e38, -1e300]);
refusesField(shapes.Numbers, "Float32", "malformed", notNumbers);
refusesField(shapes.Numbers, "Float64", "malformed", notNumbers);
refusesField(shapes.Steps, "Float64", "malformed", notNumbers);
refusesField(shapes.Numbers, "Wait", "too large", [9.3e12, -Infinity]);
refusesField(shapes.Numbers, "Wait", "malformed", [NaN, ...notNumbers]);
refusesField(shapes.Scalars, "When", "malformed", [new Date(NaN), 0, "2020-01-01", null]);
refusesField(shapes.Scalars, "When", "too large", [new Date("+010000-01-01"), new Date("0000-12-31T23:59:59.999Z")]);
refusesField(shapes.Numbers, "Digest", "malformed", [new Uint8Array(4), new Uint8Array(6), [1, 2, 3, 4, 5], new Int8Array(5)]);
refusesField(shapes.Numbers, "Color", "malformed", [[1, 2], [1, 2, 3, 4], "abc", null]);
refusesField(shapes.Numbers, "Color", "malformed", [Object.assign([1], { 2: 3 })], "[1]");
refusesField(shapes.Texts, "Plain", "malformed", ["a\ud83d", "\ude00".repeat(50), 7, undefined, ["a"]]);
refusesField(shapes.Texts, "Bytes", "malformed", ["abc", [1], new ArrayBuffer(1)]);
refusesField(shapes.Entity, "Pos", "malformed", [null, undefined, 3]);
refusesField(shapes.Snapshot, "Entities", "malformed", [[null], [undefined]], "[0]");
refusesField(shapes.Pointers, "Int", "malformed", [undefined]);
refusesField(shapes.Maps, "Flags", "malformed", [{ 1: true }, [[1, true]]]);
refusesField(shapes.Maps, "Flags", "malformed", [new Map([["1", true]]), new Map([[1, 1]])], "[0]");
refusesField(shapes.Unions, "Item", "malformed", [undefined, { Worth: 1 }, { $type: "Hat" }, "Coin"]);
refusesField(shapes.Unions, "Item", "too large", [{ $type: "Coin", Worth: 256 }], ".Coin.Worth");
refusesField(shapes.Squad, "Members", "malformed", [[{ ID: 1 }]], "[0].Shield");

void test("the ends of each range are written", () => {
  const ends = { Float32: -3.4028234663852886e38, Float64: Infinity, Int64: -(2n ** 63n), Uint64: 2n ** 64n - 1n, Wait: 2 ** 63 / 1e6 };
  for (const end of [0, 1] as const) {
    const integers = Object.fromEntries(Object.entries(ranges).map(([field, range]) => [field, range[end]]));
    const value = { ...zero(shapes.Numbers), ...ends, ...integers };
    assert.deepEqual(shapes.Numbers.decode(shapes.Numbers.encode(value)), value);
  }
});

void test("an error says what, where and how much, and quotes nothing", () => {
  const entity = { ...zero(shapes.Entity), Health: 123456 };
  const error = refuses(() => shapes.Snapshot.encode({ Tick: 1n, Entities: [entity] }), "too large", "Snapshot.Entities[0].Health");
  assert.equal(String(error), `WireError: Snapshot.Entities[0].Health at byte ${error.offset}: needs an integer from -32768 to 32767`);
  assert.equal(error.offset, 9 + shapes.Entity.encode(zero(shapes.Entity)).length - 3);
});

void test("the result has a buffer of its own", () => {
  const first = shapes.Question.encode({ Text: "one" });
  const second = shapes.Question.encode({ Text: "two" });
  structuredClone(second, { transfer: [second.buffer] });
  assert.deepEqual(new Uint8Array(first.buffer), fromHex("03 6f 6e 65"));
  assert.deepEqual(shapes.Question.encode({ Text: "one" }), first);
});

void test("a getter may encode another message, or throw", () => {
  const member = {
    ID: 1,
    get Shield() {
      return shapes.Squad.encode({ Members: [{ ID: 9, Shield: 9 }] }).length;
    },
  };
  assert.deepEqual(shapes.Squad.encode({ Members: [{ ID: 7, Shield: 8 }, member] }), fromHex("02 07 01 05 0e 03 02 08 07"));
  const thrown = new RangeError("the caller's own");
  const throwing = {
    ID: 1,
    get Shield(): number {
      throw thrown;
    },
  };
  assert.throws(() => shapes.Squad.encode({ Members: [member, throwing] }), (error) => error === thrown);
  assert.deepEqual(shapes.Squad.encode({ Members: [] }), fromHex("00"));
});

void test("objects of another realm are taken", () => {
  const value = { ...zero(shapes.Pointers), When: new Date(5), Bytes: Uint8Array.of(1), List: [2], Table: new Map([[3, true]]) };
  const foreign: unknown = runInNewContext("({ When: new Date(5), Bytes: Uint8Array.of(1), List: [2], Table: new Map([[3, true]]) })");
  assert.deepEqual(shapes.Pointers.encode(Object.assign({ ...value }, foreign)), shapes.Pointers.encode(value));
});

void test("a value that contains itself is refused at once, and the next is written", () => {
  const twig = zero(shapes.Twig);
  twig.Children = [twig, twig];
  refuses(() => shapes.Twig.encode(twig), "too large", `Twig${".Children[0]".repeat(101)}`);
  const sum: shapes.Term = { $type: "Sum", Terms: [] };
  sum.Terms.push(sum, sum);
  refuses(() => shapes.Formula.encode({ Root: sum }), "too large", `Formula.Root${".Sum.Terms[0]".repeat(100)}`);
  assert.deepEqual(shapes.Chain.encode({ Next: { Next: null } }), new Uint8Array([1, 1, 0]));
});

const badKeys = ["", "0102", "01020304", "0102AB", "01020g", new Uint8Array(3)];
refusesField(shapes.Registry, "Counts", "malformed", badKeys.map((key) => new Map([[key, 1]])), "[0]");

void test("a string constant keeps every character", () => {
  assert.equal(shapes.Temper.TemperOdd, '"\\\n\u2028😀*/');
});
