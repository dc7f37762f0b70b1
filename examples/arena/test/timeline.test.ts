import assert from "node:assert/strict";
import { test } from "node:test";
import type { World } from "../web/generated/messages.js";
import { Timeline } from "../web/timeline.js";

/** A world whose one bot moves one unit a tick. */
const worldAt = (tick: number): World => ({ Tick: tick, Players: [], Bots: [{ ID: 7, X: tick, Y: -tick }] });

const FRAMES_A_TICK = 3;
const FIRST_TICK = 5000;

/** Plays 300 ticks, and returns where the bot was drawn. arrival gives the time of each tick, or undefined if it is skipped. */
function play(arrival: (tick: number) => number | undefined): number[] {
  const timeline = new Timeline();
  const drawn: number[] = [];
  for (let frame = 0, tick = 0; tick < 300; frame++) {
    const now = frame / FRAMES_A_TICK;
    for (; (arrival(tick) ?? now) <= now; tick++) if (arrival(tick) !== undefined) timeline.add(worldAt(FIRST_TICK + tick));
    const bot = timeline.sceneAt(now)?.Bots[0];
    if (!bot) continue;
    assert.equal(bot.Y, -bot.X);
    drawn.push(bot.X - FIRST_TICK);
  }
  return drawn;
}

for (const [name, arrival] of Object.entries<Parameters<typeof play>[0]>({
  "even arrivals": (tick) => tick,
  "uneven arrivals": (tick) => tick + (tick % 3) * 0.45,
  "skipped ticks": (tick) => (tick % 2 === 0 ? tick : undefined),
  "a server whose clock is slow": (tick) => tick * 1.05,
  "a server whose clock is fast": (tick) => tick * 0.95,
})) {
  await test(`motion is smooth and recent with ${name}`, () => {
    const drawn = play(arrival).slice(30 * FRAMES_A_TICK);
    drawn.reduce((last, x) => {
      const speed = (x - last) * FRAMES_A_TICK;
      assert.ok(speed > 0.8 && speed < 1.2, `the speed at ${x} is ${speed}`);
      return x;
    });
    assert.ok((drawn.at(-1) ?? 0) > 295, `the last frame shows ${drawn.at(-1)}`);
  });
}

await test("a tab that was hidden returns to the present, and waits there for the server", () => {
  const timeline = new Timeline();
  timeline.add(worldAt(0));
  timeline.sceneAt(0);
  for (let tick = 1; tick <= 1000; tick++) timeline.add(worldAt(tick));
  assert.equal(timeline.sceneAt(1000)?.Bots[0]?.X, 998);
  for (let now = 1001; now < 1010; now++) assert.ok((timeline.sceneAt(now)?.Tick ?? NaN) <= 1000);
});

await test("a newcomer appears in place, and whoever left is gone", () => {
  const timeline = new Timeline();
  const newcomer = { ID: 2, X: 50, Y: 60 };
  timeline.add({ Tick: 0, Players: [{ ID: 1, X: 0, Y: 0 }], Bots: [] });
  timeline.add({ Tick: 4, Players: [newcomer], Bots: [] });
  assert.deepEqual(timeline.sceneAt(1)?.Players, [newcomer]);
});
