// Chats in headless Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { eventually, fillChat, labelOf, restingPlace, say, startArena, wantChat } from "./harness.js";

await test("chat stays text, and typing it does not steer", async (t) => {
  const arena = await startArena(t);
  const [talker, listener] = [await arena.visit(), await arena.visit()];
  const start = await restingPlace(listener, 1);

  const html = `<img src=x onerror="document.title='pwned'"><b>dddd</b> &amp; 你好`;
  await talker.keyboard.press("Enter");
  await talker.keyboard.press("d", { delay: 300 });
  await talker.keyboard.insertText(html);
  await talker.keyboard.press("Enter");
  await wantChat(listener, `Player 1 d${html}`);
  for (const page of [talker, listener]) assert.equal(await page.locator("#chat img, #chat bdi *").count(), 0);
  assert.deepEqual(await restingPlace(listener, 1), start);
  assert.equal(await talker.locator("input:focus").count(), 0, "the keys were not given back to the game");
});

await test("a chat box that was clicked takes line after line", async (t) => {
  const arena = await startArena(t);
  const [talker, listener] = [await arena.visit(), await arena.visit()];
  await talker.getByRole("textbox").click();
  await talker.keyboard.type("was\nsad\ndad\nsaw\n");
  await wantChat(listener, "Player 1 was", "Player 1 sad", "Player 1 dad", "Player 1 saw");
});

await test("spaces stay as typed", async (t) => {
  const arena = await startArena(t);
  const [talker, listener] = [await arena.visit(), await arena.visit()];
  await say(talker, "a    b");
  await wantChat(listener, "Player 1 a    b");
});

await test("the newest line stays in view when the window shrinks", async (t) => {
  const page = await (await startArena(t)).visit({ viewport: { width: 800, height: 900 } });
  await fillChat(page);
  await page.setViewportSize({ width: 330, height: 500 });
  await eventually("the newest line is in view", async () => Math.abs(await belowTheLog(page, "line 8")) < 2);
});

await test("a new line leaves alone a reader who has scrolled up", async (t) => {
  const arena = await startArena(t);
  const [reader, talker] = [await arena.visit(), await arena.visit()];
  await fillChat(reader);
  await reader.locator("#chat").evaluate((log) => log.scrollBy(0, -60));
  const before = await belowTheLog(reader, "line 8");
  assert.ok(before > 50);
  await say(talker, "news");
  await reader.getByText("news").waitFor();
  assert.ok(Math.abs((await belowTheLog(reader, "line 8")) - before) < 2);
});

await test("a fast talker is told to slow down, and stays", async (t) => {
  const page = await (await startArena(t)).visit();
  await say(page, ...Array.from({ length: 12 }, () => "spam"));
  await page.getByText("Not sent. Slow down").first().waitFor();
  await eventually("that is the newest line", async () => (await page.locator("#chat p").last().innerText()).includes("Slow down"));
  assert.ok(await page.getByRole("textbox").isEnabled());
});

await test("a line that is too long says by how much, and can be edited", async (t) => {
  const page = await (await startArena(t)).visit();
  const longest = "語".repeat(120);
  await say(page, longest + "!!!");
  await page.getByText("Not sent. Shorten it from 123 characters to 120.").waitFor();
  assert.equal(await page.getByRole("textbox").inputValue(), longest + "!!!");
  await say(page, longest);
  await page.locator("#chat p:not(.unsent)", { hasText: longest }).waitFor();
});

await test("the canvas and the chat agree on a visitor's own name", async (t) => {
  const page = await (await startArena(t)).visit();
  await say(page, "hi");
  await wantChat(page, "Player 1 (you) hi");
  assert.equal((await labelOf(page, "Player 1")).text, "Player 1 (you)");
});

/** Returns how many pixels the line with those words ends below the log's lower edge. */
async function belowTheLog(page: Page, words: string): Promise<number> {
  const [line, log] = [await page.locator("#chat p", { hasText: words }).boundingBox(), await page.locator("#chat").boundingBox()];
  assert.ok(line && log);
  return line.y + line.height - (log.y + log.height);
}
