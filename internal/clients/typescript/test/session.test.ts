// What the shared script cannot reach: credentials' errors, the pace of tries, frozen tabs and bad answers.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { inspect } from "node:util";
import { Ask, Chat, FakeSocket, type Rig, chat, connected, endsWith, goodbye, packet, protocol, reply, rig, settled, text, u32 } from "./fake.ts";
import { Client } from "./generated/gamewire.ts";

const SECRET = "5e".repeat(16);
const WINDOW = 30_000;
/** A Welcome, and a message that uses up the pause after connect, so that later events are handled at once. */
const WELCOME = packet("ff04", "02" + u32(1 << 20) + u32(1000) + u32(4) + u32(0) + u32(WINDOW) + SECRET) + packet("ffc8");
const HELLO_SIZE = 31;
const WELCOME_SIZE = WELCOME.length / 2;

const resume = (count: number): string => packet("ff11", SECRET + u32(count));
const resumed = (count: number): string => packet("ff12", u32(count));

interface SessionRig extends Rig {
  /** The sockets after the first. */
  readonly tries: FakeSocket[];
  /** What onReconnecting has been told. */
  readonly changes: boolean[];
  /** Opens the latest try, answers it, and returns what the client has sent on it. */
  readonly answer: (...hex: string[]) => string[];
}

async function inSession(t: TestContext): Promise<SessionRig> {
  const made = rig(t);
  const unused = [made.socket];
  const tries: FakeSocket[] = [];
  const changes: boolean[] = [];
  const redial = (): FakeSocket => {
    const socket = new FakeSocket();
    tries.push(socket);
    return socket;
  };
  made.client.onReconnecting((reconnecting) => changes.push(reconnecting));
  const connecting = made.client.connect(() => unused.pop() ?? redial());
  made.socket.emit("open");
  made.socket.deliver(WELCOME);
  await connecting;
  await settled();
  made.socket.drain();
  const answer = (...hex: string[]): string[] => {
    const socket = tries.at(-1) ?? assert.fail("the client has not dialled");
    socket.emit("open");
    socket.deliver(...hex);
    return socket.drain();
  };
  return { ...made, tries, changes, answer };
}

void test("credentials are a string or bytes, and a lone socket asks for no session", async (t) => {
  for (const credentials of ["é", Uint8Array.of(0xc3, 0xa9)]) {
    await t.test(typeof credentials, async (subtest) => {
      const { client, socket } = rig(subtest, { credentials });
      const connecting = client.connect(socket);
      socket.emit("open");
      assert.deepEqual(socket.drain(), [packet("ff01", "4757495203" + protocol.digest + u32(0) + text("é"))]);
      socket.deliver(goodbye("01", "no"));
      await endsWith(connecting, "kicked");
    });
  }
});

void test("bad credentials are refused at once, and not quoted", () => {
  assert.ok(new Client(protocol, { credentials: "x".repeat(8192) }));
  assert.throws(() => new Client(protocol, { credentials: "é".repeat(4097) }), /^RangeError: credentials may have 8192 bytes, not 8194$/);
  // @ts-expect-error -- it would otherwise be sent as no bytes
  assert.throws(() => new Client(protocol, { credentials: new ArrayBuffer(4) }), /^TypeError: credentials must be a string or a Uint8Array$/);
});

void test("a lone socket does not resume, whatever the server says", async (t) => {
  const { client, socket } = await connected(t, WELCOME);
  socket.emit("close");
  await endsWith(client.closed, "lost");
});

void test("both streams go on from the middle of a message", async (t) => {
  const { client, socket, seen, changes, answer } = await inSession(t);
  client.send(Chat, "up");
  socket.deliver(chat("down").slice(0, 8));
  socket.emit("error");
  socket.deliver("ffff"); // too late
  client.send(Chat, "away");
  assert.deepEqual([client.connected, client.reconnecting, changes], [true, true, [true]]);

  const pieces = resumed(HELLO_SIZE + 3) + chat("down").slice(8);
  assert.deepEqual(answer(pieces.slice(0, 6), pieces.slice(6)), [resume(WELCOME_SIZE + 4), chat("up").slice(6), chat("away")]);
  assert.deepEqual([seen, client.reconnecting, changes], [["down"], false, [true, false]]);
});

void test("a Goodbye that waits behind a reply is not taken for a broken socket", async (t) => {
  const { client, socket, tries } = await inSession(t);
  const asked = client.call(Ask, "");
  socket.deliver(reply(1, "") + goodbye("01"));
  socket.emit("close");
  await asked;
  await endsWith(client.closed, "kicked");
  assert.equal(tries.length, 0);
});

void test("the client reports each 64 KiB, and forgets what a Ping confirms", async (t) => {
  const { client, socket, answer } = await inSession(t);
  const long = chat("x".repeat(65_536));
  socket.deliver(long, chat(""));
  assert.deepEqual(socket.drain(), [packet("ff07", u32(0) + u32(WELCOME_SIZE + long.length / 2))]);
  socket.deliver(packet("ff06", u32(1) + u32(0) + u32(HELLO_SIZE + 14)));
  socket.emit("close");
  assert.equal(answer(resumed(HELLO_SIZE)).length, 1);
  assert.ok(client.reconnecting, "it took a count from before the Ping's");
});

void test("a silent socket is replaced in five seconds, and so is the next", async (t) => {
  const { clock, tries, answer } = await inSession(t);
  for (const before of [0, 1]) {
    clock.pass(4999);
    assert.equal(tries.length, before);
    clock.pass(1);
    assert.equal(tries.length, before + 1);
    answer(resumed(HELLO_SIZE));
  }
});

void test("the pauses double, until a try fails after the window", async (t) => {
  t.mock.method(Math, "random", () => 0.5);
  const { client, socket, clock, tries, changes } = await inSession(t);
  socket.emit("close");
  for (const pause of [250, 500, 1000].concat(Array.from({ length: 20 }, () => 2000))) {
    const before = tries.length;
    tries.at(-1)?.emit("close");
    clock.pass(0.75 * pause - 1);
    assert.equal(tries.length, before);
    clock.pass(1);
    assert.equal(tries.length, before + 1);
  }
  tries.at(-1)?.emit("close");
  const why = await endsWith(client.closed, "lost");
  assert.deepEqual([client.reconnecting, changes], [false, [true]]);
  assert.doesNotMatch(inspect(why, { depth: Infinity }), /5e5e|94,\s+94|\^\^/, "the error has the secret");
});

for (const [name, hex] of [
  ["a full server", goodbye("07")],
  ["no answer", ""],
  ["an impossible count", resumed(HELLO_SIZE + 1)],
  ["a short Resumed", packet("ff12", "00")],
  ["another message", chat("hi")],
] as const) {
  void test(`${name} fails only that try`, async (t) => {
    const { client, socket, clock, tries, seen, answer } = await inSession(t);
    socket.emit("close");
    answer(hex);
    clock.pass(hex === "" ? 5250 : 250);
    assert.deepEqual(tries.map(({ readyState }) => readyState), [2, 0]);
    assert.deepEqual(answer(resumed(HELLO_SIZE)), [resume(WELCOME_SIZE)]);
    assert.deepEqual([client.connected, client.reconnecting, seen], [true, false, []]);
  });
}

void test("a tab that was frozen in mid-try for longer than the window tries again", async (t) => {
  const { client, socket, clock, answer } = await inSession(t);
  socket.emit("close");
  clock.stall(10 * WINDOW);
  clock.pass(500);
  answer(goodbye("0a"));
  await endsWith(client.closed, "expired");
});

void test("the browser's online event brings a try at once, and only while reconnecting", async (t) => {
  const page = new EventTarget();
  Object.assign(globalThis, { addEventListener: page.addEventListener.bind(page), removeEventListener: page.removeEventListener.bind(page) });
  t.after(() => Object.assign(globalThis, { addEventListener: undefined, removeEventListener: undefined }));
  const { socket, tries, answer } = await inSession(t);
  socket.emit("close");
  page.dispatchEvent(new Event("online"));
  answer(resumed(HELLO_SIZE));
  page.dispatchEvent(new Event("online"));
  assert.deepEqual(tries.map(({ readyState }) => readyState), [2, 1]);
});

void test("what waits for a socket is bounded", async (t) => {
  const { client, socket } = await inSession(t);
  socket.emit("close");
  for (let i = 0; i < 4; i++) client.send(Chat, "x".repeat(1_000_000));
  assert.throws(() => client.send(Chat, "x".repeat(1_000_000)), /4 MiB/);
});

void test("closing while reconnecting stops dialling, and says what that risks", async (t) => {
  const { client, socket, tries } = await inSession(t);
  socket.emit("close");
  client.close();
  assert.match((await endsWith(client.closed, "closed")).message, /may not have arrived/);
  assert.deepEqual(tries.map(({ readyState }) => readyState), [2]);
});
