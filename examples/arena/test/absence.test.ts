// Takes the page, the network or the server away in headless Chromium, and brings it back.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type Socket, connect, createServer } from "node:net";
import { type TestContext, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { DESKTOP, eventually, say, startArena, wantChat } from "./harness.js";

/** Longer than it takes the server to give up a silent socket. */
const LONG_ABSENCE = 6000;

/** What the first visitor sees while the second is there. */
const BOTH = "Player 1 (you),Player 2";

await test("a page that is left is gone at once, and Back carries on", async (t) => {
  const arena = await startArena(t);
  const [watcher, leaver] = [await arena.visit(), await arena.visit()];
  // Playwright does not follow a page into the browser's cache and out again.
  const session = await leaver.context().newCDPSession(leaver);
  await wantGoneAtOnce(watcher, () => session.send("Page.navigate", { url: new URL("style.css", arena.url).href }));
  await sleep(LONG_ABSENCE);
  await session.send("Runtime.evaluate", { expression: "history.back()" });
  await wantPlayers(watcher, BOTH);
});

await test("a frozen tab is gone at once, and carries on when it wakes", async (t) => {
  const arena = await startArena(t);
  const watcher = await arena.visit();
  // Playwright keeps its own pages from freezing, so this one is opened beside it.
  const session = await arena.browser.newBrowserCDPSession();
  const { targetId } = await session.send("Target.createTarget", { url: arena.url.href });
  const { sessionId } = await session.send("Target.attachToTarget", { targetId });
  const setState = (state: string): Promise<unknown> =>
    session.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id: 1, method: "Page.setWebLifecycleState", params: { state } }) });
  await wantGoneAtOnce(watcher, () => setState("frozen"));
  await sleep(LONG_ABSENCE);
  await setState("active");
  await wantPlayers(watcher, BOTH);
});

await test("a short outage hides the player, and loses no line", async (t) => {
  const arena = await startArena(t);
  const network = await startProxy(t, arena.url);
  const [near, far] = [await arena.visit(), await arena.visit(DESKTOP, network.url)];
  await wantGoneAtOnce(near, async () => network.setDown(true));
  await far.getByText("Reconnecting…").waitFor();
  await say(near, "hello?");
  await wantChat(near, "Player 1 (you) hello?");
  await say(far, "tunnel");
  network.setDown(false);
  await wantChat(near, "Player 1 (you) hello?", "Player 2 tunnel");
  await wantChat(far, "Player 1 hello?", "Player 2 (you) tunnel");
  await far.getByText("2 players").waitFor();
});

await test("a page says so while the server stalls, and keeps a line that was sent", async (t) => {
  const arena = await startArena(t);
  const page = await arena.visit();
  arena.signal("SIGSTOP");
  await page.getByText("Waiting for the server…").waitFor();
  assert.deepEqual(await page.locator("dd").allTextContents(), ["–", "–", "–"]);
  await say(page, "anyone?");
  await wantChat(page, "anyone? Sending…");
  arena.signal("SIGCONT");
  await wantChat(page, "Player 1 (you) anyone?");
  await page.getByText("1 player").waitFor();
});

await test("Join again tries until the server is back", async (t) => {
  const arena = await startArena(t);
  const page = await arena.visit();
  arena.signal("SIGINT");
  await wantEnd(page, "The server has shut down", "Join again once it is back.");
  assert.equal(await page.locator("button:focus").count(), 0, "a visitor who is typing would press it unread");
  await page.getByRole("button").click();
  await sleep(1500);
  assert.equal(await page.title(), "gamewire arena");
  await arena.restart();
  await page.getByText("1 player").waitFor();
});

await test("a page says so when the server has forgotten its player", async (t) => {
  const arena = await startArena(t);
  const page = await arena.visit();
  await arena.restart();
  await wantEnd(page, "Your game has ended", "You were away for too long, or the server has restarted.");
});

await test("a page says so when the server crashes and stays away", async (t) => {
  const arena = await startArena(t, { server: ["-resume", "1s"] });
  const page = await arena.visit();
  arena.signal("SIGKILL");
  await wantEnd(page, "Lost the server", "Check that it is running, and that you are online.");
});

await test("a page that cannot connect says so", async (t) => {
  const page = await (await startArena(t)).visit();
  await page.routeWebSocket("**/play", (socket) => socket.close());
  await page.reload();
  await wantEnd(page, "Lost the server", "Check that it is running, and that you are online.");
});

await test("a full arena says only that, and a closed page frees its place", async (t) => {
  const arena = await startArena(t, { server: ["-players", "1"] });
  const first = await arena.visit();
  const second = await arena.open();
  await wantEnd(second, "The arena is full.", "");
  await first.reload();
  await first.getByText("1 player").waitFor();
});

/** Checks that player 2 vanishes sooner than the server could notice its silence, which takes over three seconds. */
async function wantGoneAtOnce(watcher: Page, leave: () => Promise<unknown>): Promise<void> {
  await wantPlayers(watcher, BOTH);
  await leave();
  const since = performance.now();
  await wantPlayers(watcher, "Player 1 (you)");
  assert.ok(performance.now() - since < 3000, "a ghost stayed");
}

/** Waits until a frame has exactly those labels. */
async function wantPlayers(page: Page, labels: string): Promise<void> {
  await eventually(`the canvas shows ${labels}`, async () => {
    const drawn = await page.evaluate(async () => {
      const texts: string[] = [];
      await new Promise(requestAnimationFrame);
      CanvasRenderingContext2D.prototype.fillText = (text) => texts.push(text);
      await new Promise(requestAnimationFrame);
      return texts.join();
    });
    return drawn === labels;
  });
}

/** Starts a way to the server that can be broken. */
async function startProxy(t: TestContext, server: URL): Promise<{ url: URL; setDown(down: boolean): void }> {
  const sockets: Socket[] = [];
  let isDown = false;
  const setDown = (down: boolean): void => {
    isDown = down;
    if (down) for (const socket of sockets) socket.destroy();
  };
  const proxy = createServer((near) => {
    const far = connect(Number(server.port), server.hostname);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
    setDown(isDown);
  });
  t.after(() => {
    setDown(true);
    proxy.close();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const address = proxy.address();
  assert.ok(typeof address === "object" && address);
  return { url: new URL(`http://127.0.0.1:${address.port}/`), setDown };
}

async function wantEnd(page: Page, reason: string, detail: string): Promise<void> {
  const dialog = page.getByRole("alertdialog");
  assert.equal(await dialog.getByRole("heading").textContent(), reason);
  assert.equal(await dialog.locator("p").textContent(), detail);
  assert.ok(await page.locator("input").isDisabled());
}
