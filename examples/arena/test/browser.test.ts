// Plays the arena in headless Chromium, and checks what its pages show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { eventually, seenAt, startArena } from "./harness.js";

await test("two pages see each other move, by keyboard, mouse and touch", async (t) => {
  const arena = await startArena(t);
  const options = { viewport: { width: 800, height: 500 }, hasTouch: true };
  const [first, second] = [await arena.visit(options), await arena.visit(options)];
  const right = { x: 440, y: 250 };

  await wantMoveRight(second, 1, () => first.keyboard.press("ArrowRight", { delay: 100 }));
  await wantMoveRight(first, 2, () => second.mouse.click(right.x, right.y, { delay: 200 }));
  const touch = await first.context().newCDPSession(first);
  await wantMoveRight(second, 1, async () => {
    await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [right] });
    await sleep(200);
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  });

  await first.close();
  await second.getByText("1 player, 300 bots").waitFor();
});

await test("bots are drawn between the positions that were sent", async (t) => {
  const page = await (await startArena(t)).visit();
  await eventually("a bot is drawn off the protocol's steps of 0.25", async () => {
    const x = await page.evaluate(() => new Promise<number>((resolve) => (CanvasRenderingContext2D.prototype.arc = resolve)));
    return !Number.isInteger(x / 0.25);
  });
});

await test("chat stays text, and a flood gets its sender kicked", async (t) => {
  const arena = await startArena(t);
  const [talker, listener] = [await arena.visit(), await arena.visit()];
  const start = await seenAt(listener, 1);

  // The letters that steer must not while they are typed.
  const html = `<img src=x onerror="document.title='pwned'"><b>dddd</b> &amp; 你好`;
  await talker.keyboard.press("Enter");
  await talker.keyboard.press("d", { delay: 300 });
  await talker.keyboard.insertText(html);
  await talker.keyboard.press("Enter");
  for (const page of [talker, listener]) {
    assert.equal(await page.locator("#chat p").textContent(), `Player 1 d${html}`);
    assert.equal(await page.locator("#chat img, #chat bdi *").count(), 0);
  }
  assert.ok(Math.abs((await seenAt(listener, 1)).x - start.x) < 3, "typing moved the player");

  await talker.getByRole("textbox").evaluate((input: HTMLInputElement) => {
    for (let i = 0; i < 20; i++) {
      input.value = "spam";
      input.form?.requestSubmit();
    }
  });
  await wantEnd(talker, "You were kicked", "You sent too many chat lines at once.");
  await listener.getByText("1 player, 300 bots").waitFor();
  assert.equal(await listener.getByRole("alertdialog").count(), 0);

  assert.equal(await talker.locator("button:focus").count(), 0, "one more Enter would dismiss the message");
  await talker.keyboard.press("Tab");
  await talker.keyboard.press("Enter");
  await listener.getByText("2 players, 300 bots").waitFor();
});

await test("the figures agree with the socket's traffic", async (t) => {
  const page = await (await startArena(t)).visit();
  const figure = async (id: string): Promise<number> => parseFloat((await page.locator(id).textContent()) ?? "");
  const session = await page.context().newCDPSession(page);
  let bytes = 0;
  session.on("Network.webSocketFrameReceived", ({ response }) => (bytes += Buffer.byteLength(response.payloadData, "base64")));
  await session.send("Network.enable");

  await eventually("the figures agree", async () => {
    const since = performance.now();
    bytes = 0;
    await sleep(2000);
    const onSocket = bytes / (performance.now() - since); // bytes a millisecond are kB/s
    const [received, full, rtt] = [await figure("#received"), await figure("#full"), await figure("#rtt")];
    t.diagnostic(`socket ${onSocket.toFixed(1)} kB/s; page ${received} kB/s, ${full} kB/s in full, ${rtt} ms`);
    // In full, each of 301 bodies takes 1 or 2 bytes for its ID and 2 for each coordinate, 20 times a second.
    return Math.abs(received / onSocket - 1) < 0.15 && Math.abs(full / 33.6 - 1) < 0.1 && received < full / 4 && rtt > 0;
  });
});

await test("a small screen shows everything, around the player", async (t) => {
  const viewport = { width: 320, height: 568 };
  const page = await (await startArena(t)).visit({ viewport, isMobile: true, hasTouch: true });
  const longest = "語".repeat(120);
  await page.getByRole("textbox").tap();
  await page.keyboard.insertText(longest + "!");
  await page.keyboard.press("Enter");
  assert.equal(await page.getByRole("textbox").evaluate((input: HTMLInputElement) => input.validationMessage), "This line is too long.");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("#chat bdi").textContent(), longest);

  for (const panel of [page.locator("header"), page.locator("form")]) {
    const box = await panel.boundingBox();
    assert.ok(box && box.x >= 0 && box.y >= 0 && box.x + box.width <= viewport.width && box.y + box.height <= viewport.height);
    assert.ok(Math.abs(box.y + box.height / 2 - viewport.height / 2) > box.height / 2 + 40, "a panel covers the player");
    assert.ok(await panel.evaluate((element) => element.scrollWidth <= element.clientWidth), "a panel overflows");
  }
});

for (const [what, signal, reason, detail] of [
  ["shuts down", "SIGINT", "The server has shut down", "Join again once it is back."],
  ["crashes", "SIGKILL", "Lost the server", "Check that it is running, and that you are online."],
  ["falls silent", "SIGSTOP", "Lost the server", "Check that it is running, and that you are online."],
] as const) {
  await test(`both pages say so when the server ${what}`, async (t) => {
    const arena = await startArena(t);
    const pages = [await arena.visit(), await arena.visit()];
    arena.server.kill(signal);
    for (const page of pages) await wantEnd(page, reason, detail);
  });
}

await test("a page that cannot connect says so", async (t) => {
  const page = await (await startArena(t)).visit();
  await page.routeWebSocket("**/play", (socket) => socket.close());
  await page.reload();
  await wantEnd(page, "Lost the server", "Check that it is running, and that you are online.");
});

/** Repeats a short step until watcher has seen that player move. A long one might leave its screen on a slow machine. */
async function wantMoveRight(watcher: Page, id: number, step: () => Promise<void>): Promise<void> {
  const start = await seenAt(watcher, id);
  await eventually(`player ${id} moves right`, async () => {
    await step();
    const now = await seenAt(watcher, id);
    assert.ok(Math.abs(now.y - start.y) < 3, `player ${id} strayed up or down`);
    return now.x > start.x + 30;
  });
}

async function wantEnd(page: Page, reason: string, detail: string): Promise<void> {
  const dialog = page.getByRole("alertdialog");
  assert.equal(await dialog.getByRole("heading").textContent(), reason);
  assert.equal(await dialog.getByRole("paragraph").textContent(), detail);
  assert.ok(await page.locator("input").isDisabled());
}
