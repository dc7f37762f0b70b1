import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { PendingCalls } from "../src/connection/calls.ts";
import { Ask, cancel, chat, connected, endsWith, goodbye, packet, reply, settled, text, u32 } from "./fake.ts";

void test("calls are answered in any order, and each fails alone", async (t) => {
  const { client, socket, clock } = await connected(t);
  const [first, refused, garbled, last] = [client.call(Ask, "a"), client.call(Ask, "b"), client.call(Ask, "c"), client.call(Ask, "d")];
  socket.deliver(reply(4, "D") + packet("ff0a", u32(2) + "07" + text("no gold")) + packet("ff09", u32(3) + "05") + reply(99, "") + reply(1, "A"));
  await Promise.allSettled([refused, garbled]);
  await assert.rejects(refused, { name: "PeerError", reason: "refused", text: "no gold" });
  await assert.rejects(garbled, { name: "WireError", field: "Told" });
  assert.deepEqual([await first, await last, client.skipped, client.connected, clock.running], ["A", "D", 0, true, 1]);
});

void test("code that awaits a reply runs before the next message's handler, and the end comes last", async (t) => {
  const { client, socket, seen } = await connected(t);
  const nested = async (depth: number): Promise<string> => (depth === 0 ? client.call(Ask, "") : nested(depth - 1));
  void nested(10).then((told) => seen.push(told));
  void client.closed.then((why) => seen.push(why.reason));
  socket.deliver(chat("before") + reply(1, "reply"), chat("after"));
  socket.emit("close");
  await settled();
  assert.deepEqual(seen, ["before", "reply", "after", "lost"]);
});

void test("replies reach the program in order, however many async functions each passes through", async (t) => {
  const { client, socket, seen } = await connected(t);
  const nested = async (depth: number): Promise<string> => (depth === 0 ? client.call(Ask, "") : nested(depth - 1));
  for (const depth of [10, 3, 0]) void nested(depth).then((told) => seen.push(told), () => seen.push("refused"));
  socket.deliver(reply(1, "first") + packet("ff0a", u32(2) + "07" + text("")) + reply(3, "last"));
  await settled();
  assert.deepEqual(seen, ["first", "refused", "last"]);
});

void test("a call gives up after 30 seconds, or its own timeout, and tells the server", async (t) => {
  const { client, socket, clock } = await connected(t, packet("ff04", "01" + u32(100) + u32(2 ** 32 - 1) + u32(0)));
  const calls = [client.call(Ask, "", { timeout: 50 }), client.call(Ask, "")].map((pending) => pending.catch((error: unknown) => error));
  const patient = client.call(Ask, "", { timeout: Infinity });
  socket.drain();
  const sent = [49, 1, 29_949, 1, 2 ** 31].map((ms) => (clock.pass(ms), socket.drain()));
  assert.deepEqual(sent, [[], [cancel(1)], [], [cancel(2)], []]);
  await Promise.all(calls.map((pending) => endsWith(pending, "timeout")));
  socket.deliver(reply(1, "late") + reply(3, "at last"));
  assert.deepEqual([await patient, client.skipped], ["at last", 0]);
  await assert.rejects(client.call(Ask, "", { timeout: NaN }), RangeError);
});

void test("a reply that came during a stall is not a timeout", async (t) => {
  const { client, socket, clock } = await connected(t);
  const [answered, unanswered] = [client.call(Ask, ""), client.call(Ask, "")];
  clock.stall(600_000);
  socket.deliver(reply(1, "in time"));
  await settled();
  clock.pass(250);
  await endsWith(unanswered, "timeout");
  assert.equal(await answered, "in time");
});

void test("a signal cancels a call, and keeps no listener", async (t) => {
  const { client, socket } = await connected(t);
  const abort = new AbortController();
  const { signal } = abort;
  const answered = client.call(Ask, "", { signal });
  socket.deliver(reply(1, ""));
  await answered;
  assert.equal(getEventListeners(signal, "abort").length, 0);

  const pending = client.call(Ask, "", { signal });
  socket.drain();
  abort.abort("the player left the shop");
  assert.equal((await endsWith(pending, "cancelled")).cause, "the player left the shop");
  await endsWith(client.call(Ask, "", { signal }), "cancelled");
  assert.deepEqual(socket.drain(), [cancel(2)]);
});

void test("pending calls fail with the connection's reason", async (t) => {
  const { client, socket, clock } = await connected(t);
  const calls = [client.call(Ask, ""), client.call(Ask, "", { timeout: Infinity })];
  socket.deliver(goodbye("03"));
  await Promise.all(calls.map((pending) => endsWith(pending, "shutdown")));
  assert.equal(clock.running, 0);
});

void test("IDs wrap, and pass over those in use", async () => {
  const calls = new PendingCalls(() => {});
  const pending = calls.wait(1, "Ask", Ask.reply, {});
  Object.assign(calls, { lastID: 2 ** 32 - 2 });
  const ids = [calls.nextID(), calls.nextID(), calls.nextID()];
  calls.settle(1, Ask.encode(""));
  await pending;
  assert.deepEqual(ids, [2 ** 32 - 1, 0, 2]);
});
