// The arena's client. This file has everything that touches the network.

import { closeChat, openChat, showLine } from "./chat.js";
import { watchControls } from "./controls.js";
import { find } from "./dom.js";
import { colorOf, draw, nameOf } from "./draw.js";
import { showEnd } from "./end.js";
import { showFigures, showStatus } from "./figures.js";
import { Client } from "./generated/gamewire.js";
import { Joined, Presence, Said, Say, Steer, World, protocol } from "./generated/messages.js";
import { Timeline } from "./timeline.js";

/** After this many milliseconds with no snapshot, the page says that it is waiting. */
const STALL = 1000;

const client = new Client(protocol);
const timeline = new Timeline();
let ownID: number | undefined;

client.on(Joined, play);
client.on(Said, (line) => showLine(nameOf(line.From, ownID), colorOf(line.From), line.Text));
client.onSnapshot(World, (world) => timeline.add(world));
client.onReconnecting(showWaiting);
void client.closed.then((why) => {
  showStatus("Not connected");
  closeChat();
  showEnd(why, ownID !== undefined);
});
measure();

// The server takes seconds to notice a page that has stopped running, so tell it. A page that the
// browser keeps, for Back or in a frozen tab, resumes its session by itself when it runs again.
addEventListener("pagehide", (event) => (event.persisted ? setAway(true) : client.close()));
addEventListener("pageshow", () => setAway(false));
document.addEventListener("freeze", () => setAway(true));
document.addEventListener("resume", () => setAway(false));

const url = new URL("play", location.href);
url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
client.connect(url).catch(() => {}); // client.closed reports this failure too

function play(joined: Joined): void {
  ownID = joined.ID;
  const canvas = find("canvas", HTMLCanvasElement);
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
    if (!client.connected || client.reconnecting || (steer.X === sent.X && steer.Y === sent.Y)) return;
    client.send(Steer, steer);
    sent = steer;
  }, joined.TickLength);

  // A line may wait for as long as the session does.
  openChat((text) => client.call(Say, { Text: text }, { timeout: Infinity }));
}

function setAway(away: boolean): void {
  if (client.connected) client.send(Presence, { Away: away });
}

function showWaiting(): void {
  if (client.connected) showStatus(client.reconnecting ? "Reconnecting…" : "Waiting for the server…");
}

/** Compares the snapshots' bytes with those of the same worlds as plain messages, both without framing. */
function measure(): void {
  let total: { since: number; received: number; full: number } | undefined;
  let stall: ReturnType<typeof setTimeout> | undefined;
  client.onSnapshot(World, (world, replica) => {
    clearTimeout(stall);
    stall = setTimeout(() => {
      total = undefined;
      showWaiting();
    }, STALL);

    const now = performance.now();
    if (!total) {
      total = { since: now, received: 0, full: 0 };
      return;
    }
    total.received += replica.byteLength;
    total.full += World.encode(world).length; // only for the comparison: a real game would not
    const seconds = (now - total.since) / 1000;
    if (seconds < 1) return;
    showFigures(world, total.received / seconds, total.full / seconds, client.rtt);
    total = { since: now, received: 0, full: 0 };
  });
}
