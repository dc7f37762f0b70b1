// Some game engines compile with Babel's loose mode, and run on a host that lacks the globals of a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import babel from "@babel/standalone";
import { buildSync } from "esbuild";
import { FakeSocket, packet, u32, welcome } from "./fake.ts";
import type * as Runtime from "./generated/gamewire.ts";
import type * as Shapes from "./generated/shapes.ts";

type Library = typeof Runtime & Pick<typeof Shapes, "Question" | "protocol">;

const contents = `export * from "./generated/gamewire.ts"; export { Question, protocol } from "./generated/shapes.ts";`;
const stdin = { contents, resolveDir: import.meta.dirname };
const bundle = buildSync({ stdin, bundle: true, globalName: "library", write: false }).outputFiles[0]?.text ?? "";
const loose = babel.transform(bundle, { presets: [["env", { loose: true, modules: false }]] }).code;

const browserGlobals = { TextDecoder, TextEncoder, performance, queueMicrotask, setTimeout, clearTimeout };

/** Runs a bundle on a host that has the language's own globals, and those given. */
function load(code: string, globals: object): Library {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the bundle exports these.
  return runInNewContext(`${code}; library`, { ...globals }) as Library;
}

void test("a client that Babel compiled in loose mode sends its fingerprint, and makes a call", async (t) => {
  const { Client, Question, protocol } = load(loose, browserGlobals);
  const client = new Client({ ...protocol, fingerprint: "ab".repeat(200) });
  t.after(() => client.close());
  const socket = new FakeSocket();
  const connecting = client.connect(socket);
  socket.emit("open");
  socket.deliver(packet("ff02"), welcome());
  await connecting;
  assert.equal(socket.drain()[1], packet("ff03", "c801" + "ab".repeat(200)));

  const answer = client.call(Question, { Text: "hi" });
  socket.deliver(packet("ff09", u32(1) + "0101"));
  assert.equal((await answer).Yes, true);
});

void test("a call finds a reply that is declared after it, however spreading is compiled", () => {
  const { call, Question } = load(loose, browserGlobals);
  let declared: typeof Question.reply | undefined = undefined;
  const early = call(1, 1, Question, () => declared ?? assert.fail("the reply was looked up too soon"));
  declared = Question.reply;
  assert.equal(early.reply, declared);
});

for (const missing of ["TextDecoder", "TextEncoder", "performance", "queueMicrotask"]) {
  void test(`with no ${missing}, the runtime loads and a Client asks for a polyfill`, () => {
    const { Client, protocol } = load(bundle, { ...browserGlobals, [missing]: undefined });
    assert.throws(() => new Client(protocol), new RegExp(`polyfill.*${missing}`));
  });
}

void test("a codec asks for a polyfill at once, and not when the first long text comes", () => {
  const { Question } = load(bundle, {});
  assert.throws(() => Question.decode(Uint8Array.of(0)), /polyfill.*TextDecoder/);
  assert.throws(() => Question.encode({ Text: "" }), /polyfill.*TextEncoder/);
  const partial = load(bundle, { TextEncoder: Object });
  assert.throws(() => partial.Question.encode({ Text: "" }), /polyfill.*encodeInto/);
});

void test("a polyfill may be loaded after the runtime", () => {
  const late = `; Object.assign(globalThis, polyfills)`;
  const { Question } = load(bundle + late, { polyfills: browserGlobals });
  assert.equal(Question.decode(Question.encode({ Text: "🙂" })).Text, "🙂");
});
