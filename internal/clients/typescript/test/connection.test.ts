// The handshake, reassembly, handlers and the ends of a connection. Node's test runner
// fails on any unhandled rejection, and rig on any timer that is left.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Ask, Chat, FakeSocket, News, chat, connected, endsWith, goodbye, packet, ping, pong, protocol, rig, settled, u32, welcome, welcomeSending } from "./fake.ts";
import { Client, WireError } from "./generated/gamewire.ts";
import { refuses, shapes } from "./support.ts";

void test("messages arrive whole and in order, however the stream is cut", async (t) => {
  const lines = ["", "one", "é".repeat(100), "last"];
  const stream = welcome() + ping(1) + lines.map(chat).join("") + goodbye("03");
  for (let size = 2; size <= stream.length; size += 2) {
    // oxlint-disable-next-line no-await-in-loop -- each has the clock to itself.
    await t.test(`${size / 2} bytes at a time`, async (subtest) => {
      const { client, socket, seen } = rig(subtest);
      const connecting = client.connect(socket);
      socket.emit("open");
      for (let at = 0; at < stream.length; at += size) socket.deliver(stream.slice(at, at + size), "");
      await connecting;
      await endsWith(client.closed, "shutdown");
      assert.deepEqual(seen, lines);
    });
  }
});

void test("a large message in small pieces is copied only a few times", async (t) => {
  const { socket, seen } = await connected(t);
  const line = "x".repeat(200_000);
  const pieces = chat(line).match(/.{1,200}/g) ?? [];
  const set = t.mock.method(Uint8Array.prototype, "set");
  socket.deliver(...pieces);
  await settled();
  assert.deepEqual(seen, [line]);
  const copied = set.mock.calls.reduce((sum, { arguments: [source] }) => sum + (source?.length ?? 0), 0);
  assert.ok(copied < 6 * line.length, `${copied} bytes were copied`);
});

void test("a declared size takes no memory", async (t) => {
  const { client, socket } = await connected(t, welcome(), { maxReadSize: Infinity });
  await settled();
  const before = process.memoryUsage().arrayBuffers;
  socket.deliver("0101" + u32(2 ** 30), "00", "00");
  await settled();
  assert.ok(process.memoryUsage().arrayBuffers - before < 2 ** 20);
  assert.ok(client.connected);
});

for (const [name, bytes, cause] of [
  ["a negative size", "0101faffffff", "malformed"],
  ["a size over the default limit", "0909" + u32(2 ** 20 + 1), "too large"],
  ["content that does not decode", packet("0101", "0561"), "truncated"],
] as const) {
  void test(`${name} ends the connection after what came before it`, async (t) => {
    const { client, socket, seen } = await connected(t);
    socket.deliver(chat("before") + bytes + chat("after"));
    const why = await endsWith(client.closed, "unreadable");
    assert.equal(why.cause instanceof WireError && why.cause.cause, cause);
    assert.deepEqual([seen, socket.readyState], [["before"], 2]);
  });
}

void test("maxReadSize is exact", async (t) => {
  const { client, socket, seen } = await connected(t, welcome(), { maxReadSize: 20 });
  socket.deliver(chat("x".repeat(19)), chat("x".repeat(20)));
  await endsWith(client.closed, "unreadable");
  assert.equal(seen.length, 1);
  assert.throws(() => new Client(protocol, { maxReadSize: NaN }), RangeError);
});

for (const [name, terms, maxReadSize, limit] of [
  ["1 MiB if the server names none", welcome(), undefined, 1 << 20],
  ["the server's", welcomeSending(3_000_000), undefined, 3_000_000],
  ["at least 1 MiB, so that any control message fits", welcomeSending(9), undefined, 1 << 20],
  ["the program's if that is lower", welcomeSending(3_000_000), 1 << 20, 1 << 20],
  ["the program's if that is higher", welcome(), 2_000_000, 2_000_000],
] as const) {
  void test(`the limit on reading is ${name}`, async (t) => {
    const { client, socket } = await connected(t, terms, { maxReadSize });
    socket.deliver(packet("0909", "00".repeat(limit)), "0909" + u32(limit + 1));
    await settled();
    const why = await endsWith(client.closed, "unreadable");
    assert.equal(client.skipped, 1);
    assert.match(why.message, /maxReadSize/);
  });
}

void test("a text message ends the connection", async (t) => {
  const { client, socket } = await connected(t);
  socket.emit("message", "hello");
  assert.match((await endsWith(client.closed, "unreadable")).message, /binary/);
});

void test("messages with no handler are counted, and not decoded", async (t) => {
  const { client, socket, seen } = await connected(t);
  client.on(News, () => assert.fail("it was removed"))();
  socket.deliver(packet("0909") + packet("0102", "05") + packet("ffc8") + welcome() + pong(1) + chat("kept"));
  await settled();
  assert.deepEqual([client.skipped, seen, client.connected], [5, ["kept"], true]);
});

void test("a handler may add and remove handlers, and close", async (t) => {
  const { client, socket, seen } = await connected(t);
  const once = client.on(Chat, () => {
    once();
    removed();
    client.on(Chat, () => client.close());
    client.on(Chat, () => seen.push("after close"));
  });
  const removed = client.on(Chat, () => seen.push("removed"));
  socket.deliver(chat("1") + chat("2") + chat("3"));
  await endsWith(client.closed, "closed");
  assert.deepEqual(seen, ["1", "2"]);
});

void test("what a handler throws is reported, and nothing is lost", async (t) => {
  const { client, socket, seen } = await connected(t);
  const bug = new WireError("malformed", 0, "the handler's own");
  client.on(Chat, () => {
    throw bug;
  });
  client.on(Chat, (line) => seen.push(`also ${line}`));
  socket.deliver(packet("0909"));
  await settled();
  const reports = t.mock.method(globalThis, "queueMicrotask", () => {});
  socket.deliver(chat("1") + chat("2"));
  const reported = reports.mock.calls.map((report) => report.arguments[0]);
  reports.mock.restore();
  assert.deepEqual([seen, client.connected, reported.length], [["1", "also 1", "2", "also 2"], true, 2]);
  assert.throws(() => reported[0]?.(), bug);
});

void test("a refused value harms nothing", async (t) => {
  const { client, socket } = await connected(t, welcome(8));
  refuses(() => client.send(Chat, "12345678"), "too large", "Chat");
  assert.equal(refuses(() => client.send(Chat, "\ud800"), "malformed", "Chat").offset, 0);
  await assert.rejects(client.call(Ask, "12"), { cause: "too large" });
  client.send(Chat, "1234567");
  assert.deepEqual(socket.drain(), [chat("1234567")]);
});

void test("a server that stops reading is lost once 4 MiB are queued", async (t) => {
  const { client, socket } = await connected(t, welcome(2 ** 31 - 1));
  client.send(Chat, "x".repeat(5 << 20));
  socket.bufferedAmount = (4 << 20) - 8;
  client.send(Chat, "1");
  assert.throws(() => client.send(Chat, "12"), { reason: "lost" });
  await endsWith(client.closed, "lost");
});

void test("a kick in mid-send keeps its reason, and its text cannot forge a log line", async (t) => {
  const { client, socket, seen } = await connected(t);
  const text = "bye\n\u001b[2J\u009b\u202e\u2028<b>勇者";
  socket.readyState = 2;
  client.send(Chat, "into a closing socket");
  socket.deliver(chat("last") + goodbye("01", text) + chat("ignored"));
  socket.emit("error");
  socket.emit("close");
  const why = await endsWith(client.closed, "kicked");
  assert.deepEqual([why.text, seen, client.connected], [text, ["last"], false]);
  assert.equal(why.message, String.raw`kicked: "bye\n\u001b[2J\u{9b}\u{202e}\u{2028}<b>勇者"`);
  assert.throws(() => client.send(Chat, ""), why);
  await assert.rejects(client.call(Ask, ""), why);
});

void test("an end with no Goodbye is lost, even inside a message", async (t) => {
  const { client, socket, seen } = await connected(t);
  socket.deliver(chat("whole") + chat("cut").slice(0, -2));
  socket.emit("close");
  assert.match((await endsWith(client.closed, "lost")).message, /1006/);
  assert.deepEqual(seen, ["whole"]);
});

void test("connect resolves before the first handler runs", async (t) => {
  const { client, socket, seen } = rig(t);
  socket.readyState = 1;
  const connecting = client.connect(socket).then(() => seen.push("connected"));
  assert.throws(() => client.send(Chat, ""), /before connect/);
  assert.equal(socket.drain().length, 1);
  socket.deliver(packet("ffc8") + welcome() + chat("motd"));
  await connecting;
  await settled();
  assert.deepEqual([seen, client.skipped], [["connected", "motd"], 1]);
  await assert.rejects(client.connect(new FakeSocket()), /only once/);
  assert.ok(client.connected);
});

for (const [name, reason, act] of [
  ["a refusal", "incompatible", ({ socket }) => socket.deliver(goodbye("04", "Chat differs"))],
  ["a later version", "incompatible", ({ socket }) => socket.deliver(welcome().replace("0001", "0004"))],
  ["a message before Welcome", "unreadable", ({ socket }) => socket.deliver(chat("early"))],
  ["a Ping before Welcome", "unreadable", ({ socket }) => socket.deliver(ping(1))],
  ["a second Query", "unreadable", ({ socket }) => socket.deliver(packet("ff02"), packet("ff02"))],
  ["an error", "lost", ({ socket }) => socket.emit("error")],
  ["silence", "timeout", ({ clock }) => clock.pass(10_000)],
  ["close", "closed", ({ client }) => client.close()],
  ["the signal", "cancelled", (_, abort) => abort.abort()],
] as const satisfies [string, string, (made: ReturnType<typeof rig>, abort: AbortController) => void][]) {
  void test(`${name} fails connect`, async (t) => {
    const made = rig(t);
    const abort = new AbortController();
    const connecting = made.client.connect(made.socket, { signal: abort.signal });
    made.socket.emit("open");
    made.clock.pass(name === "silence" ? 0 : 9999);
    act(made, abort);
    assert.equal(await endsWith(connecting, reason), await made.client.closed);
    assert.deepEqual([made.seen, made.socket.readyState >= 2, made.clock.running], [[], true, 0]);
  });
}

void test("a signal that was aborted already closes the socket", async (t) => {
  const { client, socket } = rig(t);
  await endsWith(client.connect(socket, { signal: AbortSignal.abort() }), "cancelled");
  assert.equal(socket.readyState, 2);
});

void test("a socket that was closed already fails connect", async (t) => {
  const { client, socket } = rig(t);
  socket.readyState = 3;
  await endsWith(client.connect(socket), "lost");
});

/** Replaces the global WebSocket for one test. */
function setGlobalWebSocket(t: TestContext, value: unknown): void {
  const original = Object.getOwnPropertyDescriptor(globalThis, "WebSocket") ?? { value: undefined };
  t.after(() => Object.defineProperty(globalThis, "WebSocket", original));
  Object.defineProperty(globalThis, "WebSocket", { value, configurable: true });
}

void test("a URL uses the global WebSocket, or says what to do without one", async (t) => {
  const { client } = rig(t);
  setGlobalWebSocket(t, undefined);
  await assert.rejects(client.connect("ws://127.0.0.1/play"), /ws package/);

  const opened = new Map<string, FakeSocket>();
  class Recorded extends FakeSocket {
    constructor(url: string) {
      super();
      opened.set(url, this);
    }
  }
  Object.defineProperty(globalThis, "WebSocket", { value: Recorded });
  const connecting = client.connect(new URL("ws://127.0.0.1/play?token=secret"));
  opened.get("ws://127.0.0.1/play?token=secret")?.emit("error");
  const { message } = await endsWith(connecting, "lost");
  assert.ok(message.includes("origin") && !message.includes("secret"), message);
});

void test("a URL that the browser refuses fails connect like any other, and resolves closed", async (t) => {
  const { client } = rig(t);
  const refusal = new DOMException("ws://127.0.0.1/play?token=secret is insecure", "SecurityError");
  setGlobalWebSocket(t, function refuse() {
    throw refusal;
  });
  const why = await endsWith(client.connect("ws://127.0.0.1/play?token=secret"), "lost");
  assert.equal(await endsWith(client.closed, "lost"), why);
  assert.equal(why.cause, refusal);
  assert.ok(why.message.includes("wss:") && !why.message.includes("secret"), why.message);
});

void test("a message of another protocol is refused", async (t) => {
  const { client } = await connected(t);
  assert.throws(() => client.send({ ...Chat, name: "Other" }, ""), /Other is not a message/);
  assert.throws(() => client.on(shapes.LeaveRoom, () => {}), /LeaveRoom is not a message/);
});
