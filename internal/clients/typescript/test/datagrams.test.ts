// What the shared script cannot show of datagrams: exact bytes, timing, and a WebTransport that fails.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Joiner } from "../src/connection/joiner.ts";
import { Client } from "./generated/gamewire.ts";
import { Chat, Clock, FakeSocket, endsWith, packet, protocol, settled, text, u32, welcome } from "./fake.ts";
import { fromHex } from "./support.ts";

const TAG = "aa".repeat(10);
const offer = packet("ff14", u32(9) + u32(0) + "60" + TAG + "bb".repeat(86) + text("https://game.test/") + "00");
const up = packet("ff15", "01");
const shortChat = (line: string): string => `0101${u32(1 + line.length).slice(0, 2)}${text(line)}`;

let made: FakeTransport[] = [];

/** A WebTransport whose other end is the test. As a real one does, it rejects all its promises when it fails or is closed early. */
class FakeTransport {
  isClosed = false;
  open: () => void = () => {};
  readonly sent: string[] = [];
  private readonly rejections: ((error: Error) => void)[] = [];
  private queue: ReadableStreamDefaultController<Uint8Array> | undefined;
  readonly closed = new Promise((_, reject) => this.rejections.push(reject));
  readonly ready = new Promise<void>((resolve, reject) => {
    this.open = resolve;
    this.rejections.push(reject);
  });
  readonly datagrams = {
    maxDatagramSize: 1024,
    readable: new ReadableStream<Uint8Array>({ start: (queue) => void (this.queue = queue) }),
    createWritable: () => new WritableStream<Uint8Array>({ write: (datagram) => void this.sent.push(Buffer.from(datagram).toString("hex")) }),
  };

  constructor() {
    made.push(this);
  }

  close(): void {
    this.isClosed = true;
    for (const reject of this.rejections) reject(new Error("closed"));
    this.queue?.error(new Error("closed"));
  }

  /** Delivers the server's datagram with that number and text. */
  deliver(number: number, hex: string): Promise<void> {
    this.queue?.enqueue(fromHex(u32(number) + hex + "00".repeat(10)));
    return settled();
  }
}

/** Returns a client that has been offered datagrams, and whose Chat is unreliable. */
async function offered(t: TestContext, WebTransport: unknown = FakeTransport) {
  made = [];
  Object.assign(globalThis, { WebTransport });
  const rig = { client: new Client({ ...protocol, unreliable: [0x0101] }), socket: new FakeSocket(), clock: new Clock(t), seen: [] as string[] };
  rig.client.on(Chat, (line) => rig.seen.push(line));
  t.after(() => {
    rig.client.close();
    assert.deepEqual([rig.clock.running, made.filter((transport) => !transport.isClosed).length], [0, 0], "timers or transports are left");
  });
  const connecting = rig.client.connect(rig.socket);
  rig.socket.emit("open");
  rig.socket.deliver(offer, welcome(65536, 5000, 0));
  await connecting;
  assert.ok(rig.socket.drain()[0]?.endsWith(protocol.digest + u32(4)), "the Hello asks for WebTransport");
  return rig;
}

async function pathUp(t: TestContext) {
  const rig = await offered(t);
  const transport = made[0] ?? assert.fail("no WebTransport was made");
  transport.open();
  rig.socket.deliver(up);
  await settled();
  assert.equal(rig.client.usesDatagrams, true);
  return { ...rig, transport };
}

void test("a challenge is answered at once, and a heartbeat reports what has come", async (t) => {
  const { transport, clock } = await pathUp(t);
  await transport.deliver(300, "00ff16080102030405060708");
  clock.pass(200);
  await settled();
  assert.deepEqual(transport.sent, [`${u32(9)}${u32(1)}2c01010000ff17080102030405060708${TAG}`, `${u32(9)}${u32(2)}2c010100c8${TAG}`]);
});

// Each piece is its datagram's number, its head and one letter. That fills a piece that another follows.
void test("pieces join in any order, and only once", () => {
  for (const [pieces, want] of Object.entries({
    "1:80a 2:81b 3:82c 4:03d": "abcd",
    "4:03d 2:81b 1:80a 3:82c": "abcd",
    "2:01b 3:00x 1:80a": "xab",
    "1:80a 4:01d 2:01b 3:80c": "cd",
    "1:80a 3:02c": "",
    "1:80a 2:81b 3:82c 4:83d 5:04e": "",
    "1:80a 2:00b 3:01c": "b",
    "1:80a 2:01b 3:02c": "ab",
    "1:03x 2:80a 3:01b": "ab",
  })) {
    const joiner = new Joiner();
    let got = "";
    for (const piece of pieces.split(" ")) {
      const head = parseInt(piece.slice(2, 4), 16);
      const messages = joiner.add(parseInt(piece), head, Buffer.alloc(head < 0x80 ? 1 : 1185, piece.slice(4)));
      got += Buffer.from(messages ?? []).toString();
    }
    assert.equal(got.replaceAll(/(.)\1{1184}/g, "$1"), want, pieces);
  }
});

void test("a late datagram is accepted once, and the report names the newest", async (t) => {
  const { client, transport, clock } = await pathUp(t);
  for (const number of [0, 2, 1, 1, 2, 34, 2, 3, 33, 3, 35, 33, 4, 100]) void transport.deliver(number, "00");
  await settled();
  clock.pass(20);
  await transport.deliver(99, "00ff16080102030405060708");
  assert.deepEqual([client.droppedDatagrams, transport.sent], [6, [`${u32(9)}${u32(1)}6400090014ff17080102030405060708${TAG}`]]);
});

void test("a message that the host's datagrams cannot hold takes the WebSocket, as all do once the transport fails", async (t) => {
  const { client, transport, socket } = await pathUp(t);
  client.send(Chat, "a");
  client.send(Chat, "x".repeat(1000));
  await settled();
  transport.close();
  await settled();
  client.send(Chat, "b");
  assert.deepEqual(transport.sent, [`${u32(9)}${u32(1)}00000000ff${shortChat("a")}${TAG}`]);
  assert.deepEqual(socket.drain(), ["x".repeat(1000), "b"].map((line) => packet("ff19", `${u32(3)}0101${text(line)}`)));
  assert.deepEqual([client.usesDatagrams, client.connected], [false, true]);
});

void test("a transport that brings nothing is replaced, less and less often", async (t) => {
  const { clock } = await offered(t);
  for (const [i, patience] of [5000, 10_000, 20_000, 30_000, 30_000].entries()) {
    clock.pass(patience - 1);
    assert.equal(made.length, i + 1);
    clock.pass(1);
    assert.deepEqual([made.length, made[i]?.isClosed], [i + 2, true]);
  }
});

void test("a WebTransport that cannot even be made leaves everything on the WebSocket", async (t) => {
  const { client, socket, clock } = await offered(t, function refuse() {
    throw new SyntaxError("bad URL");
  });
  clock.pass(6000);
  await settled();
  client.send(Chat, "a");
  assert.deepEqual(socket.drain().at(-1), packet("ff19", `${u32(1)}0101${text("a")}`));
});

void test("a message in a datagram that does not decode ends the connection", async (t) => {
  const { client, transport } = await pathUp(t);
  await transport.deliver(1, "0001010105");
  await endsWith(client.closed, "unreadable");
});

void test("random datagrams do not stop the path", async (t) => {
  const { client, transport, seen } = await pathUp(t);
  let seed = 1;
  const random = (below: number): number => {
    seed = (seed * 48_271) % 0x7fffffff;
    return seed % below;
  };
  // These bytes make heads, sizes and challenges likely. They cannot spell a message that has a decoder, which could end the connection.
  const likely = [0, 0, 2, 3, 8, 0x16, 0x19, 0x80, 0x81, 0x82, 0xff, 0xff];
  let bad = 0;
  for (let number = 1; number <= 3000; number++) {
    const bytes = Array.from({ length: random(20) === 0 ? 1180 + random(12) : random(24) }, () => likely[random(likely.length)] ?? 0);
    if (random(4) === 0) bytes[0] = random(255);
    if (bytes.length === 0 || bytes.length > 1186) bad++;
    void transport.deliver(number, Buffer.from(bytes).toString("hex"));
  }
  await transport.deliver(3001, `00${shortChat("ok")}`);
  assert.deepEqual([seen, client.usesDatagrams, client.droppedDatagrams], [["ok"], true, bad]);
  assert.ok(client.skipped > 100 && transport.sent.length > 0, "the bytes made too few messages");
});
