import assert from "node:assert/strict";
import { test } from "node:test";
import { chat, connected, endsWith, ping, pong, settled, welcome } from "./fake.ts";

void test("a server that falls silent is lost after the checks that it named", async (t) => {
  const { client, clock } = await connected(t, welcome(100, 5000, 3));
  clock.pass(19_999); // the first check finds the Welcome
  assert.ok(client.connected);
  clock.pass(1);
  await endsWith(client.closed, "lost");
});

void test("with a patience of 0 it is never lost", async (t) => {
  const { client, clock } = await connected(t, welcome(100, 5000, 0));
  clock.pass(3_600_000);
  assert.ok(client.connected);
});

void test("Pings are answered with no timer, as a background tab needs", async (t) => {
  const { client, socket } = await connected(t);
  socket.deliver(ping(7, 31_500));
  assert.deepEqual([socket.drain(), client.rtt], [[pong(7)], 31.5]);
});

void test("a stall of any length is one check", async (t) => {
  const { client, socket, clock } = await connected(t, welcome(100, 5000, 2));
  clock.pass(5000);
  clock.stall(3_600_000);
  clock.pass(4999);
  socket.deliver(ping(1));
  clock.pass(10_000);
  assert.ok(client.connected);
});

void test("the server hears from a client whose Pings are stuck behind a download", async (t) => {
  const { client, socket, clock, seen } = await connected(t, welcome(100, 5000, 1));
  socket.deliver(ping(1));
  clock.pass(5000);
  assert.deepEqual(socket.drain(), [pong(1)]);
  for (const byte of chat("slow").match(/../g) ?? []) {
    socket.deliver(byte);
    clock.pass(5000);
    assert.deepEqual(socket.drain(), [pong(0)]);
  }
  await settled();
  assert.deepEqual([seen, client.connected], [["slow"], true]);
});
