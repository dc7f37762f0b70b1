// Checks what a page shows in headless Chromium, on screens of several sizes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { eventually, fillChat, fingersOn, labelOf, startArena } from "./harness.js";

await test("bots are drawn between the positions that were sent", async (t) => {
  const page = await (await startArena(t)).visit();
  await eventually("a bot is drawn off the protocol's steps of 0.25", async () => {
    const x = await page.evaluate(() => new Promise<number>((resolve) => (CanvasRenderingContext2D.prototype.arc = resolve)));
    return !Number.isInteger(x / 0.25);
  });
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

for (const [width, height, smallestText] of [[568, 260, 0], [320, 568, 0], [375, 667, 24], [800, 500, 24]] as const) {
  await test(`${width}x${height} is playable with a full chat${smallestText ? " and large text" : ""}`, async (t) => {
    const arena = await startArena(t, { browser: [`--blink-settings=minimumFontSize=${smallestText}`] });
    const page = await arena.visit({ viewport: { width, height }, isMobile: true, hasTouch: true });
    await fillChat(page);

    const player = { x: width / 2 - 40, y: height / 2 - 40, width: 80, height: 80 };
    const parts = [await boxOf(page.locator("header")), await boxOf(page.locator("form")), player];
    const figures = await page.locator("dt, dd").evaluateAll((cells) =>
      cells.map((cell) => {
        const text = new Range();
        text.selectNodeContents(cell);
        const box = text.getBoundingClientRect();
        return { x: box.x - 2, y: box.y + box.height / 2, width: box.width + 4, height: 1 };
      }),
    );
    for (const [name, boxes] of [["the panels and the player", parts], ["the figures", figures]] as const) {
      assert.ok(boxes.every((a) => a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height), `${name} leave the screen`);
      assert.ok(boxes.every((a) => boxes.every((b) => a === b || !overlap(a, b))), `${name} overlap`);
    }
    const header = await boxOf(page.locator("header"));
    assert.ok(figures.every((figure) => overlap(figure, header)), "a figure is cut off");

    const log = await boxOf(page.locator("#chat"));
    const start = await labelOf(page, "");
    await (await fingersOn(page))("touchStart", { x: log.x + log.width / 2, y: log.y + log.height / 2 });
    await eventually("a finger on the log steers", async () => Math.abs((await labelOf(page, "")).y - start.y) > 20);
  });
}

type Box = Record<"x" | "y" | "width" | "height", number>;

async function boxOf(element: Locator): Promise<Box> {
  return (await element.boundingBox()) ?? assert.fail("it is not shown");
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}
