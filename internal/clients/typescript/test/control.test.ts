// The vectors in testdata/control.json: a client must write those that it sends, and read the others.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as control from "../src/connection/control.ts";
import { routeOf } from "../src/connection/framing.ts";
import { readUvarint, startReading } from "../src/codecs/reader.ts";
import { PeerError } from "../src/connection/reasons.ts";
import { connected, endsWith, rig } from "./fake.ts";
import { WireError, fromHex, shapes } from "./support.ts";

type Vector = { name: string; flag: number; hex: string; route?: { class: number; flag: number } } & Partial<
  Record<"version" | "limit" | "interval" | "patience" | "reason" | "stamp" | "rtt" | "id", number> &
    Record<"features" | "sendLimit" | "window" | "received", number> &
    Record<"digest" | "content" | "text" | "error" | "credentials" | "secret", string>
>;

const file = new URL("../../../../testdata/control.json", import.meta.url);
// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a file of another shape fails the tests.
const vectors = JSON.parse(readFileSync(file, "utf8")) as Record<"valid" | "decode_only" | "invalid", Vector[]>;

const routeIn = (v: Vector): number => routeOf(v.route?.class ?? NaN, v.route?.flag ?? NaN);
const secretIn = (v: Vector): number[] => Array.from(fromHex(v.secret ?? ""));

/** Returns a vector's hex. Those of Hello are of version 2, from which ours differs only in that byte. */
const asWeSend = (v: Vector): string => (v.flag === 1 ? v.hex.replace("4757495202", "4757495203") : v.hex);

const writers: Record<number, (v: Vector) => Uint8Array> = {
  1: (v) => control.helloMessage(v.digest ?? "", v.features ?? 0, Array.from(Buffer.from(v.credentials ?? ""))),
  3: (v) => control.fingerprintMessage(v.content ?? ""),
  7: (v) => control.pongMessage(v.stamp ?? NaN, v.received),
  8: (v) => control.withEnvelope(Uint8Array.from(fromHex("ee".repeat(control.ENVELOPE_SIZE) + (v.content ?? ""))), control.CALL, v.id ?? NaN, routeIn(v)),
  11: (v) => control.cancelMessage(v.id ?? NaN),
  16: (v) => control.ackMessage(routeIn(v), v.id ?? NaN),
  17: (v) => control.resumeMessage(secretIn(v), v.received ?? NaN),
  19: () => control.leaveMessage(),
};

const reasons = "none,kicked,idle,shutdown,incompatible,bad message,internal error,refused,no handler,busy,expired".split(",");

function checkReason(error: unknown, v: Vector): void {
  assert.ok(error instanceof PeerError);
  assert.deepEqual([error.reason, error.text], [reasons[v.reason ?? 0] ?? "unknown", v.text]);
}

const readers: Record<number, (content: Uint8Array, v: Vector) => void> = {
  4: (content, v) => {
    const { name, version, limit, interval, patience, sendLimit = 0, window } = v;
    const session = window === undefined ? undefined : { window, secret: secretIn(v) };
    // That vector is older than the field, and its extra bytes are where the field is.
    const want = { version, limit, interval, patience, sendLimit: name === "a longer welcome" ? 9 : sendLimit, session };
    assert.deepEqual(control.readWelcome(content), want);
  },
  5: (content, v) => checkReason(control.readGoodbye(content), v),
  6: (content, v) => {
    const received = v.name === "a longer ping" ? 7 : v.received; // for the same reason
    assert.deepEqual(control.readPing(content), { stamp: v.stamp, rttMicros: v.rtt, received, clockOffset: 0 });
  },
  9: (content, v) => assert.deepEqual(control.readAnswer(control.REPLY, content), { id: v.id, result: fromHex(v.content ?? "") }),
  10: (content, v) => {
    const { id, result } = control.readAnswer(control.FAILURE, content);
    assert.equal(id, v.id);
    checkReason(result, v);
  },
  18: (content, v) => assert.equal(control.readResumed(content), v.received),
};

void test("every Flag that a client writes or reads has a vector", () => {
  for (const flag of Object.keys({ ...writers, ...readers })) assert.ok(vectors.valid.some((v) => v.flag === Number(flag)), flag);
});

for (const v of vectors.valid) {
  const write = writers[v.flag];
  const isOlderHello = v.flag === 1 && v.version === 1;
  if (write && !isOlderHello) void test(`writes ${v.name}`, () => assert.deepEqual(write(v), fromHex(asWeSend(v))));
}

for (const v of [...vectors.valid, ...vectors.decode_only]) {
  const read = readers[v.flag];
  if (read) void test(`reads ${v.name}`, () => read(fromHex(v.hex).subarray(6), v));
  if (v.flag !== 2) continue;
  void test(`answers ${v.name}`, async (t) => {
    const { client, socket } = rig(t);
    const connecting = client.connect(socket);
    socket.emit("open");
    socket.deliver(v.hex);
    assert.deepEqual(socket.drain(), [1, 3].map((flag) => vectors.valid.filter((sent) => sent.flag === flag && sent.version !== 1).map(asWeSend)[0]));
    client.close();
    await endsWith(connecting, "closed");
  });
}

for (const v of vectors.invalid.filter(({ flag }) => flag in readers)) {
  void test(`refuses ${v.name}`, async (t) => {
    const { client, socket } = v.flag === 4 ? rig(t) : await connected(t);
    const ended = v.flag === 4 ? client.connect(socket) : client.closed;
    socket.deliver(v.hex);
    const { cause } = await endsWith(ended, "unreadable");
    assert.equal(cause instanceof WireError && cause.cause, v.error);
  });
}

void test("the generated protocol has its fingerprint's digest, and its messages' names", () => {
  const { fingerprint, digest, names } = shapes.protocol;
  assert.equal(digest, createHash("sha256").update(fromHex(fingerprint)).digest("hex").slice(0, 32));
  assert.equal(names[routeOf(shapes.Question.Class, shapes.Question.Flag)], "Question");
  // Its count takes more than one byte.
  const r = startReading(control.fingerprintMessage(fingerprint).subarray(6));
  assert.equal(readUvarint(r), fingerprint.length / 2);
  assert.deepEqual(r.bytes.slice(r.at, r.end), fromHex(fingerprint));
});
