// Starts servers and pages for the browser tests. ARENA is the server's executable, and CHROMIUM the browser's.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { colorOf } from "../web/draw.js";

export const DESKTOP = { viewport: { width: 800, height: 500 } };

interface Arena {
  url: URL;
  browser: Browser;
  /** Sends the server a signal. */
  signal(name: NodeJS.Signals): void;
  /** Kills the server, and starts another at the same address. */
  restart(): Promise<void>;
  /** Opens a page. */
  open(options?: BrowserContextOptions, url?: URL): Promise<Page>;
  /** Opens a page, and waits until its player has joined. */
  visit(options?: BrowserContextOptions, url?: URL): Promise<Page>;
}

/** Starts a server and a browser for one test, which fails if any page throws. */
export async function startArena(t: TestContext, flags: { server?: string[]; browser?: string[] } = {}): Promise<Arena> {
  const { ARENA, CHROMIUM } = process.env;
  assert.ok(ARENA && CHROMIUM, "run these tests with .ci/arena");
  let server: ChildProcess;
  const serve = async (address: string): Promise<URL> => {
    const started = spawn(ARENA, ["-addr", address, ...(flags.server ?? [])], { stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => started.kill("SIGKILL"));
    server = started;
    return new URL(await addressOf(started.stdout));
  };
  const home = await serve("127.0.0.1:0");

  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", ...(flags.browser ?? [])],
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
  });
  const thrown: Error[] = [];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(thrown, []);
  });
  const open = async (options: BrowserContextOptions = DESKTOP, url = home): Promise<Page> => {
    const page = await browser.newPage(options);
    page.on("pageerror", (error) => thrown.push(error));
    await page.goto(url.href);
    return page;
  };
  return {
    url: home,
    browser,
    signal: (name) => server.kill(name),
    async restart() {
      const wasRunning = server.kill("SIGKILL");
      if (wasRunning) await once(server, "exit");
      await serve(home.host);
    },
    open,
    async visit(options, url) {
      const page = await open(options, url);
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
  while (!(await check())) {
    assert.ok(performance.now() < deadline, `gave up waiting until ${what}`);
    await sleep(20);
  }
}

/** Enters lines in the chat box, all at once. */
export async function say(page: Page, ...lines: string[]): Promise<void> {
  await page.getByRole("textbox").evaluate((input: HTMLInputElement, texts) => {
    for (const text of texts) {
      input.value = text;
      input.form?.requestSubmit();
    }
  }, lines);
}

/** Waits until the page's chat has exactly these lines. */
export async function wantChat(page: Page, ...lines: string[]): Promise<void> {
  await eventually(`the chat is ${JSON.stringify(lines)}`, async () => (await page.locator("#chat p").allInnerTexts()).join("\n") === lines.join("\n"));
}

/** Sends as many lines as the server takes at once, which is more than the chat can show. */
export async function fillChat(page: Page): Promise<void> {
  await say(page, ...Array.from({ length: 8 }, (_, i) => `${"a few words ".repeat(6)}line ${i + 1}`));
  await page.locator("#chat p:not(.unsent)", { hasText: "line 8" }).waitFor();
}

/** Returns a function that puts fingers on the page, or lifts them. Lifting none lifts all. */
export async function fingersOn(page: Page): Promise<(type: "touchStart" | "touchEnd", ...fingers: { x: number; y: number; id?: number }[]) => Promise<unknown>> {
  const session = await page.context().newCDPSession(page);
  return (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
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

/** Returns where the page draws the label that starts with that name, in the arena's own units, and all of that label. */
export function labelOf(page: Page, name: string): Promise<{ text: string; x: number; y: number }> {
  return page.evaluate(
    (start) =>
      new Promise<{ text: string; x: number; y: number }>((resolve, reject) => {
        CanvasRenderingContext2D.prototype.fillText = (text, x, y) => text.startsWith(start) && resolve({ text, x, y });
        setTimeout(() => reject(new Error(`no label starts with ${start}`)), 20_000);
      }),
    name,
  );
}

/** Waits until that player stands still, and returns where. */
export async function restingPlace(watcher: Page, id: number): Promise<{ x: number; y: number }> {
  let at = { x: NaN, y: NaN };
  await eventually(`player ${id} stands still`, async () => {
    const last = at;
    await sleep(400);
    at = await labelOf(watcher, `Player ${id}`);
    return at.x === last.x && at.y === last.y;
  });
  return at;
}
