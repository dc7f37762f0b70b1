// The arena's client. This file has everything that touches the network.

import { watchControls } from "./controls.js";
import { draw } from "./draw.js";
import { Client } from "./generated/gamewire.js";
import { Joined, Said, Say, Steer, World, protocol } from "./generated/messages.js";
import { canvas, onChat, showEnd, showLine, showStats } from "./page.js";
import { Timeline } from "./timeline.js";

const client = new Client(protocol);
const timeline = new Timeline();
client.on(Joined, play);
client.on(Said, (line) => showLine(line.From, line.Text));
client.onSnapshot(World, (world) => timeline.add(world));
measure();
void client.closed.then(showEnd);

const url = new URL("play", location.href);
url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
client.connect(url).catch(() => {}); // client.closed reports this failure too

function play(joined: Joined): void {
  requestAnimationFrame(function frame(now) {
    const scene = timeline.sceneAt(now / joined.TickLength);
    if (scene) draw(canvas, joined, scene);
    if (client.connected) requestAnimationFrame(frame);
  });

  // The server keeps the last heading, so send only changes, and at most one a tick.
  const heading = watchControls(canvas);
  let sent: Steer = { X: 0, Y: 0 };
  setInterval(() => {
    const steer = heading();
    if (!client.connected || (steer.X === sent.X && steer.Y === sent.Y)) return;
    client.send(Steer, steer);
    sent = steer;
  }, joined.TickLength);

  onChat((text) => client.send(Say, { Text: text }));
}

/** Compares the snapshots' bytes with those of the same worlds as plain messages, both without framing. */
function measure(): void {
  let total = { since: performance.now(), received: 0, full: 0 };
  client.onSnapshot(World, (world, replica) => {
    total.received += replica.byteLength;
    total.full += World.encode(world).length; // only for the comparison: a real game would not
    const now = performance.now();
    const seconds = (now - total.since) / 1000;
    if (seconds < 1) return;
    showStats(world, total.received / seconds, total.full / seconds, client.rtt);
    total = { since: now, received: 0, full: 0 };
  });
}
