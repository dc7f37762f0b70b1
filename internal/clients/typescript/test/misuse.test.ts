// Misuse of a Client must not compile: tsc fails on a marked line that has no error. Programs
// that are not type-checked get an exception instead.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client as PeerClient } from "../../../../stream/peer/internal/generated/gamewire.ts";
import * as v1 from "../../../../stream/peer/internal/generated/v1.ts";
import * as v2 from "../../../../stream/peer/internal/generated/v2.ts";
import { FakeSocket, welcome } from "./fake.ts";
import { Client } from "./generated/gamewire.ts";
import { Answer, Entered, Question, protocol } from "./generated/shapes.ts";

void test("the wrong kind of message or value is refused", async (t) => {
  const client = new Client(protocol);
  t.after(() => client.close());
  const socket = new FakeSocket();
  const connecting = client.connect(socket);
  socket.emit("open");
  socket.deliver(welcome());
  await connecting;
  socket.drain();

  // @ts-expect-error -- a request needs call
  assert.throws(() => client.send(Question, { Text: "" }), /use call/);
  // @ts-expect-error -- a server sends no requests
  assert.throws(() => client.on(Question, () => {}), /use call/);
  // @ts-expect-error -- a reply travels only as the answer to a call
  assert.throws(() => client.on(Answer, () => {}), /not a message/);
  // @ts-expect-error -- nor can it be sent
  assert.throws(() => client.send(Answer, { Yes: null }), /not a message/);
  // @ts-expect-error -- a plain message has no reply
  await assert.rejects(client.call(Entered, { RoomID: 1n, PlayerID: 2n }), /use send/);
  // @ts-expect-error -- a field is missing
  assert.throws(() => client.send(Entered, { RoomID: 1n }), { field: "Entered.PlayerID" });
  // @ts-expect-error -- the request is of another type
  await assert.rejects(client.call(Question, { Text: 1 }), { field: "Question.Text" });
  // @ts-expect-error -- there is no handler
  assert.throws(() => client.on(Entered), /must be a function/);
  assert.deepEqual(socket.drain(), []);
});

void test("a type of another protocol is refused, though its name and route match", async (t) => {
  const client = new PeerClient(v1.protocol);
  t.after(() => client.close());
  const socket = new FakeSocket();
  const connecting = client.connect(socket);
  socket.emit("open");
  socket.deliver(welcome());
  await connecting;
  socket.drain();

  assert.throws(() => client.send(v2.Note, { Text: "", Mood: 1 }), /Note is not a message of this client's protocol/);
  assert.throws(() => client.on(v2.Note, () => {}), /not a message/);
  await assert.rejects(client.call(v2.Echo, { Text: "" }, { timeout: 0 }), /not a message/);
  assert.deepEqual(socket.drain(), []);
  const withBoard = new PeerClient({ ...v1.protocol, names: v2.protocol.names });
  assert.throws(() => withBoard.onSnapshot(v2.Board, () => {}), /not a message/);
});

/** Only the compiler can catch these. */
export async function neverRun(client: Client): Promise<unknown> {
  // @ts-expect-error -- the handler takes another type
  client.on(Entered, (answer: Answer) => answer);
  // @ts-expect-error -- there is no such field
  client.send(Entered, { RoomID: 1n, PlayerID: 2n, Seat: 3 });
  // @ts-expect-error -- the reply is an Answer
  const entered: Entered = await client.call(Question, { Text: "" });
  // @ts-expect-error -- there is no such reason
  return (await client.closed).reason === "kick" && entered;
}
