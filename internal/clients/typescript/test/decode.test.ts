import assert from "node:assert/strict";
import { test } from "node:test";
import { VARINT, codec, readVarint, writeVarint } from "./generated/gamewire.ts";
import { fromHex, refuses, shapes, zero } from "./support.ts";

void test("any Uint8Array is read, and the value shares no memory with it", () => {
  for (const size of [3, 100_000]) {
    const value = { ...zero(shapes.Texts), Plain: "naïve ".repeat(9), Bytes: new Uint8Array(size).fill(7) };
    const content = shapes.Texts.encode(value);
    const views = [Buffer.alloc(content.length), new Uint8Array(content.length + 9).subarray(5, -4), new Uint8Array(new SharedArrayBuffer(content.length))];
    for (const view of views) {
      view.set(content);
      const decoded = shapes.Texts.decode(view);
      view.fill(0);
      shapes.Texts.decode(shapes.Texts.encode({ ...value, Bytes: new Uint8Array(size) }));
      assert.deepEqual(decoded, value);
      assert.equal(decoded.Bytes.buffer.byteLength, size);
    }
  }
});

void test("other input is refused by name", () => {
  for (const [input, name] of [[new ArrayBuffer(1), "ArrayBuffer"], [[0], "Array"], ["\0", "string"], [undefined, "undefined"]] as const) {
    const error = refuses(() => Reflect.apply(shapes.Question.decode, undefined, [input]), "malformed", "Question");
    assert.equal(error.reason, `needs a Uint8Array, not ${name}`);
  }
});

void test("text of every short length survives, with any character at any place", () => {
  const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (let length = 0; length <= letters.length; length++) {
    for (let at = 0; at <= length; at++) {
      for (const other of ["", "\0", "\x7f", "\x80", "é", "\u0100", "\u07ff", "\u0800", "你", "\ufeff", "\uffff", "😀"]) {
        const Text = letters.slice(0, at) + other + letters.slice(at, length);
        const content = shapes.Question.encode({ Text });
        assert.deepEqual(content.subarray(1), new TextEncoder().encode(Text));
        assert.equal(shapes.Question.decode(content).Text, Text);
      }
    }
  }
});

void test("text in other scripts survives at every length up to a long line", () => {
  for (let length = 0; length < 260; length++) {
    for (const Text of ["я".repeat(length), "語".repeat(length) + "😀", "é" + "a".repeat(length)]) {
      const content = shapes.Question.encode({ Text });
      assert.ok(Buffer.from(content).toString().endsWith(Text));
      assert.equal(shapes.Question.decode(content).Text, Text);
    }
  }
});

void test("varints of every width take the fewest bytes, and are never read past the end", () => {
  const varint = codec<number>({}, "N", (r) => readVarint(r, VARINT, 0, 2 ** 32 - 1), (w, n) => writeVarint(w, n, VARINT, 0, 2 ** 32 - 1));
  for (let bits = 1; bits <= 32; bits++) {
    for (const value of [2 ** (bits - 1), 2 ** bits - 1]) {
      const groups = Array.from({ length: Math.ceil(bits / 7) }, (_, i) => Math.floor(value / 128 ** i));
      const content = Uint8Array.from(groups, (group) => (group < 128 ? group : (group % 128) + 128));
      assert.deepEqual(varint.encode(value), content);
      assert.equal(varint.decode(content), value);
      // The last byte is still in the shared buffer, just past the end.
      refuses(() => varint.decode(content.subarray(0, -1)), "truncated", "N");
    }
  }
});

void test("bytes that are not UTF-8 read as TextDecoder reads them", () => {
  const edges = [0x41, 0x80, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xdf, 0xe0, 0xe4, 0xed, 0xef, 0xf0, 0xf4, 0xff];
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  for (const text of edges.flatMap((a) => edges.flatMap((b) => [[a], [a, b], ...edges.map((c) => [a, b, c])]))) {
    // The next field's bytes could complete a character that is cut short.
    const content = Uint8Array.of(0, 0, text.length, ...text, 0x80, 0x80, 0);
    assert.equal(shapes.Handshake.decode(content).Address, decoder.decode(Uint8Array.from(text)));
  }
});

void test("string keys are repeated only if their bytes are", () => {
  const words = (pairs: string): shapes.Maps => shapes.Maps.decode(fromHex(`00 00 00 00 00 ${pairs} 00 00 00 00 00 00 00`));
  assert.deepEqual(words("03 01ff 01000000 01fe 02000000 03efbfbd 03000000").Words, new Map([["\ufffd", 3]]));
  refuses(() => words("03 01ff 01000000 01fe 02000000 8100ff 03000000"), "malformed", "Maps.Words[2]");
});

void test("absent extensions get values of their own", () => {
  const [first, second] = [zero(shapes.Optionals), zero(shapes.Optionals)];
  assert.equal(first.When.toISOString(), "0001-01-01T00:00:00.000Z");
  for (const field of ["Vec", "Bytes", "Digest", "When", "List", "Array", "Table"] as const) {
    assert.notEqual(first[field], second[field], field);
  }
});

void test("messages carry their routes, and calls their replies", () => {
  assert.deepEqual([shapes.Question.name, shapes.Question.Class, shapes.Question.Flag], ["Question", 1, 7]);
  assert.equal(shapes.Question.reply, shapes.Answer);
  assert.equal(shapes.Debt.DebtOdd, 2n ** 53n + 1n);
});

void test("a field named __proto__ is an ordinary property", () => {
  const value = shapes.Keywords.decode(shapes.Keywords.encode({ ...zero(shapes.Keywords), __proto___: 5, constructor: 6 }));
  assert.deepEqual([value.__proto___, value.constructor, Object.getPrototypeOf(value)], [5, 6, Object.prototype]);
});
