// Plays the arena in headless Chromium, and checks what its pages show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { eventually, seenAt, startArena } from "./harness.js";

/** Each way to steer to the right, which returns the way to stop. */
const steering: Record<string, (page: Page) => Promise<() => Promise<unknown>>> = {
  async keyboard(page) {
    await page.keyboard.down("ArrowRight");
    return () => page.keyboard.up("ArrowRight");
  },
  async mouse(page) {
    await page.mouse.move(440, 250);
    await page.mouse.down();
    return () => page.mouse.up();
  },
  async touch(page) {
    const session = await page.context().newCDPSession(page);
    await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 440, y: 250 }] });
    return () => session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  },
};

for (const [name, steer] of Object.entries(steering)) {
  await test(`each of two pages sees the other move by ${name}`, async (t) => {
    const arena = await startArena(t);
    const options = { viewport: { width: 800, height: 500 }, hasTouch: true };
    const [first, second] = [await arena.visit(options), await arena.visit(options)];
    for (const [mover, id, watcher] of [[first, 1, second], [second, 2, first]] as const) {
      const start = await seenAt(watcher, id);
      // Short steps keep the mover on the watcher's screen, however slow the machine is.
      await eventually(`player ${id} moves right`, async () => {
        const stop = await steer(mover);
        await sleep(100);
        await stop();
        return (await seenAt(watcher, id)).x > start.x + 30;
      });
      assert.ok(Math.abs((await seenAt(watcher, id)).y - start.y) < 3, "the player strayed up or down");
    }
    await first.close();
    await second.getByText("1 player, 300 bots").waitFor();
  });
}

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

  await talker.keyboard.press("Enter"); // the button has the focus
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
    // In full, each of 301 bodies takes 4 for its ID and about 2 for each coordinate, 20 times a second.
    return Math.abs(received / onSocket - 1) < 0.15 && Math.abs(full / 48.2 - 1) < 0.1 && received < full / 4 && rtt > 0;
  });
});

await test("a small screen shows everything, around the player", async (t) => {
  const viewport = { width: 320, height: 568 };
  const page = await (await startArena(t)).visit({ viewport, isMobile: true, hasTouch: true });
  const longest = "語".repeat(120);
  await page.getByRole("textbox").tap();
  await page.keyboard.insertText(longest + "too long");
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

async function wantEnd(page: Page, reason: string, detail: string): Promise<void> {
  const dialog = page.getByRole("alertdialog");
  assert.equal(await dialog.getByRole("heading").textContent(), reason);
  assert.equal(await dialog.getByRole("paragraph").textContent(), detail);
  assert.ok(await page.locator("input").isDisabled());
}
