import assert from "node:assert/strict";
import { test } from "node:test";
import { Reassembler, withHeader } from "../src/connection/framing.ts";

void test("a large message takes memory only as it comes, and gives it back", () => {
  const large = withHeader(new Uint8Array(8 << 20), 0x0101);
  const input = new Reassembler(64 << 20);
  for (let at = 0; at < large.length; at += 4096) {
    assert.equal(input.peek(), -1);
    assert.ok(input.bytes.buffer.byteLength <= 2 * at);
    input.add(large.slice(at, at + 4096));
  }
  assert.equal(input.peek(), 0x0101);
  input.take();
  assert.equal(input.bytes.buffer.byteLength, 0);
});
