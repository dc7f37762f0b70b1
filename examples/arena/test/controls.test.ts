// Steers in headless Chromium, and checks what another page sees.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { DESKTOP, eventually, fingersOn, labelOf, restingPlace, seenAt, startArena } from "./harness.js";

await test("two pages see each other move, by keyboard, mouse and touch", async (t) => {
  const arena = await startArena(t);
  const options = { viewport: { width: 800, height: 500 }, hasTouch: true };
  const [first, second] = [await arena.visit(options), await arena.visit(options)];
  const right = { x: 440, y: 250 };

  await wantMoveRight(second, 1, () => first.keyboard.press("ArrowRight", { delay: 100 }));
  await wantMoveRight(first, 2, () => second.mouse.click(right.x, right.y, { delay: 200 }));
  const touch = await fingersOn(first);
  await wantMoveRight(second, 1, async () => {
    await touch("touchStart", right);
    await sleep(200);
    await touch("touchEnd");
  });

  await first.close();
  await second.getByText("1 player, 300 bots").waitFor();
});

for (const event of ["contextmenu", "blur"]) {
  // A menu or another tab takes the release, so the page gets only this event.
  await test(`a held mouse stops steering on ${event}`, async (t) => {
    const arena = await startArena(t);
    const [mover, watcher] = [await arena.visit(), await arena.visit()];
    const start = await restingPlace(watcher, 1);
    await mover.mouse.move(420, 250);
    await mover.mouse.down();
    await eventually("it moves", async () => (await labelOf(watcher, "Player 1")).x > start.x);
    await mover.dispatchEvent("canvas", event);
    assert.ok((await restingPlace(watcher, 1)).x < 1800, "it ran into the wall");
  });
}

await test("the second finger steers once the first is lifted", async (t) => {
  const arena = await startArena(t);
  const [mover, watcher] = [await arena.visit({ ...DESKTOP, hasTouch: true }), await arena.visit()];
  const start = await restingPlace(watcher, 1);
  const [right, below] = [{ x: 440, y: 250, id: 1 }, { x: 400, y: 290, id: 2 }];
  const touch = await fingersOn(mover);
  await touch("touchStart", right);
  await touch("touchStart", right, below);
  await touch("touchEnd", right);
  await eventually("it moves down", async () => (await labelOf(watcher, "Player 1")).y > start.y + 300);
});

await test("the shortest tap of a key is a step", async (t) => {
  const arena = await startArena(t);
  const [mover, watcher] = [await arena.visit(), await arena.visit()];
  for (let i = 0; i < 4; i++) {
    const start = await restingPlace(watcher, 1);
    await mover.evaluate(() => ["keydown", "keyup"].map((type) => dispatchEvent(new KeyboardEvent(type, { code: "KeyD" }))));
    await eventually("it has taken a step", async () => (await labelOf(watcher, "Player 1")).x >= start.x + 11);
  }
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
