// Starts servers and pages for the browser tests. ARENA is the server's executable, and CHROMIUM the browser's.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { colorOf } from "../web/draw.js";

interface Arena {
  server: ChildProcess;
  /** Opens a page, and waits until its player has joined. */
  visit(options?: BrowserContextOptions): Promise<Page>;
}

/** Starts a server and a browser for one test, which fails if any page throws. */
export async function startArena(t: TestContext): Promise<Arena> {
  const { ARENA, CHROMIUM } = process.env;
  assert.ok(ARENA && CHROMIUM, "run these tests with .ci/arena");
  const server = spawn(ARENA, ["-addr", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill("SIGKILL"));
  const url = await addressOf(server.stdout);

  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  const thrown: Error[] = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(thrown, []);
  });
  return {
    server,
    async visit(options = { viewport: { width: 800, height: 500 } }) {
      const page = await browser.newPage(options);
      page.on("pageerror", (error) => thrown.push(error));
      await page.goto(url);
      await page.getByText("300 bots").waitFor();
      return page;
    },
  };
}

async function addressOf(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(output)) if (line.startsWith("open ")) return line.slice("open ".length);
  throw new Error("the server ended without giving its address");
}

/** Repeats check until it holds, for 30 seconds at most. */
export async function eventually(what: string, check: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + 30_000;
  while (!(await check())) assert.ok(performance.now() < deadline, `gave up waiting until ${what}`);
}

/** Waits until that player stands still on the page's canvas, and returns the centre of its colour's pixels. */
export async function seenAt(page: Page, id: number): Promise<{ x: number; y: number }> {
  let at = { x: NaN, y: NaN };
  await eventually(`player ${id} stands still on the canvas`, async () => {
    const last = at;
    await sleep(300);
    at = await page.evaluate(centreOf, colorOf(id));
    return Math.hypot(at.x - last.x, at.y - last.y) < 1;
  });
  return at;
}

/** Runs in the page. The result is NaN if no pixel has that colour. */
function centreOf(color: string): { x: number; y: number } {
  const canvas = document.querySelector("canvas");
  const copy = canvas && new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  if (!copy) throw new Error("the page has no canvas");
  copy.drawImage(canvas, 0, 0);
  // Painting the first pixel shows how this colour is stored.
  copy.fillStyle = color;
  copy.fillRect(0, 0, 1, 1);
  const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  let [x, y, count] = [0, 0, 0];
  for (let i = 1; i < pixels.length; i++) {
    if (pixels[i] !== pixels[0]) continue;
    x += i % canvas.width;
    y += Math.floor(i / canvas.width);
    count++;
  }
  return { x: x / count, y: y / count };
}
