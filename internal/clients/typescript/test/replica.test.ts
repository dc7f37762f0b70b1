// What the conformance tests cannot see: which objects a replica shares, its types, and its place in a Client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bits, unchanged } from "./bits.ts";
import { Clock, FakeSocket, packet, ping, pong, settled, u32, welcome } from "./fake.ts";
import { Client } from "./generated/gamewire.ts";
import { Nested, Simple, protocol } from "./generated/worlds.ts";
import { fromHex, refuses } from "./support.ts";

// Vectors from testdata/snapshots.json. The first has units 1 and 5, and the others build on it.
const TWO_UNITS = "0001f09cb00010005c1016a184";
const ONE_REPLACED = "000274b43e88";
const NAME_EMPTIED = "0002772cf200";

void test("a value stays as it was, and the next shares its unchanged entities", () => {
  const replica = Simple.newReplica();
  replica.apply(fromHex(TWO_UNITS));
  const first = replica.value;
  const copy = structuredClone(first);
  replica.apply(fromHex(NAME_EMPTIED));
  const second = replica.value;
  assert.deepEqual(first, copy);
  assert.deepEqual([first?.Units[0]?.Name, second?.Units[0]?.Name], ["a", ""]);
  assert.equal(second?.Units[1], first?.Units[1]);

  // The same change from the older baseline changes nothing since the last state.
  const again = fromHex(NAME_EMPTIED).subarray(2).reduce((bits, byte) => bits + byte.toString(2).padStart(8, "0"), "");
  assert.equal(replica.apply(new Bits(3, 2).bits(again.slice(3)).bytes()), "applied");
  assert.equal(replica.value, second);
});

void test("another source's entities are other entities, whatever their keys", () => {
  const replica = Simple.newReplica();
  replica.apply(fromHex(TWO_UNITS));
  const first = replica.value;
  replica.apply(fromHex("0002810613960002000b8202d43080")); // the same, with a sequence number 2^20 + 1 higher
  assert.deepEqual([replica.value, replica.went("Units"), replica.came("Units")], [first, [1, 5], [1, 5]]);
  assert.notEqual(replica.value?.Units[0], first?.Units[0]);
});

void test("whatever fails changes nothing", () => {
  const replica = Simple.newReplica();
  replica.apply(fromHex(TWO_UNITS));
  const observe = (): unknown[] => [replica.value, replica.sequence, replica.byteLength, replica.came("Units"), replica.went("Units")];
  const before = structuredClone(observe());
  assert.deepEqual(before.slice(1), [1, 13, [1, 5], []]);

  assert.equal(replica.apply(fromHex(TWO_UNITS)), "stale");
  assert.equal(replica.apply(unchanged(9, 1)), "no baseline");
  refuses(() => replica.apply(fromHex(ONE_REPLACED).subarray(0, 5)), "truncated", "Simple.Units");
  refuses(() => replica.apply(fromHex(ONE_REPLACED + "01")), "malformed", "Simple");
  refuses(() => replica.apply(new Uint8Array((64 << 20) + 1)), "too large", "Simple");
  // @ts-expect-error -- it needs a view
  refuses(() => replica.apply(new ArrayBuffer(4)), "malformed", "Simple");
  assert.deepEqual(observe(), before);

  assert.equal(replica.apply(fromHex(ONE_REPLACED)), "applied");
  assert.deepEqual(observe().slice(1), [2, 6, [3], [1]]);
});

void test("only a list's own name is taken", () => {
  const replica = Nested.newReplica();
  const players: [bigint, number][] = replica.came("Teams[].Players");
  assert.deepEqual([players, replica.value], [[], undefined]);
  // @ts-expect-error -- there is no such list
  assert.throws(() => replica.came("Team"), /Nested.Team is neither/);
  // @ts-expect-error -- an array has no entities
  assert.throws(() => replica.went("Long"), /Nested.Long is neither/);
});

void test("a client acknowledges what it applies, and then calls the handlers", async (t) => {
  const client = new Client(protocol);
  t.after(() => client.close());
  const socket = new FakeSocket();
  const events: unknown[] = [];
  const stops = [
    client.onSnapshot(Simple, (world, replica) => events.push([socket.drain(), world.Units.length, replica.went("Units")])),
    client.onSnapshot(Simple, (_, { sequence }) => events.push(sequence)),
  ];
  const connecting = client.connect(socket);
  socket.emit("open");
  socket.deliver(welcome());
  await connecting;
  socket.drain();

  socket.deliver(...[TWO_UNITS, TWO_UNITS, "000960", ONE_REPLACED].map((hex) => packet("0101", hex)));
  await settled();
  assert.deepEqual(events, [[[packet("ff10", "010101000000")], 2, []], 1, [[packet("ff10", "010102000000")], 2, [1]], 2]);

  for (const stop of stops) stop();
  socket.deliver(packet("0101", "000360"));
  // @ts-expect-error -- only a server sends snapshots
  assert.throws(() => client.send(Simple, { Tick: 0, Units: [] }), /use onSnapshot/);
  // @ts-expect-error -- its route never has the plain encoding
  assert.throws(() => client.on(Simple, () => {}), /use onSnapshot/);
  assert.deepEqual([socket.drain(), client.skipped, events.length], [[], 1, 4]);
});

const ack = (sequence: number): string => packet("ff10", "0101" + u32(sequence));

void test("with version 2, an Ack waits for a message or for 100 ms", async (t) => {
  const clock = new Clock(t);
  const client = new Client(protocol);
  const socket = new FakeSocket();
  const deliverTick = (sequence: number): void => socket.deliver(packet("0101", Buffer.from(unchanged(sequence, 1)).toString("hex")));
  client.onSnapshot(Simple, () => {});
  const connecting = client.connect(socket);
  socket.emit("open");
  socket.deliver(welcome().replace("0001", "0002"));
  await connecting;
  socket.drain();

  socket.deliver(packet("0101", TWO_UNITS));
  await settled();
  deliverTick(2);
  deliverTick(3);
  clock.pass(99);
  socket.deliver(ping(5));
  assert.deepEqual(socket.drain(), [ack(1), ack(3) + pong(5)]);
  deliverTick(4);
  clock.pass(99);
  assert.deepEqual(socket.drain(), []);
  clock.pass(1);
  assert.deepEqual(socket.drain(), [ack(4)]);

  deliverTick(5);
  clock.throttle(100);
  deliverTick(6);
  assert.deepEqual(socket.drain(), [ack(6)]);
  deliverTick(7);
  client.close();
  assert.equal(clock.running, 0);
});

/** Only the compiler can catch these. */
export function neverRun(client: Client): void {
  client.onSnapshot(Simple, (world, replica) => {
    Simple.encode(world);
    // @ts-expect-error -- later values share the list
    world.Units[0] = { ID: 1, X: 0, Name: "" };
    // @ts-expect-error -- and its entities
    for (const unit of world.Units) unit.X = 1;
    // @ts-expect-error -- only the client applies snapshots
    assert.ok(replica.apply);
  });
}

void test("a plain snapshot is refused with the way out", () => {
  for (const plain of [[0x80, 0x02, 0x05, 0x00], [0x00, 0x01, 0xc0, 0x05, 0x00]]) {
    const error = refuses(() => Simple.newReplica().apply(Uint8Array.from(plain)), "malformed", "Simple");
    assert.match(error.reason, /update the server, or convert the recording/);
  }
});
