import type { Immutable } from "./generated/gamewire.js";
import type { Body, World } from "./generated/messages.js";

/** How many ticks the picture trails the newest world, so that a late snapshot causes no stutter. */
const DELAY = 2;
/** How many worlds are kept. A hidden tab draws nothing, while its snapshots keep coming. */
const MAX_WORLDS = 20;

/**
 * Worlds arrive 20 times a second and unevenly, but a screen draws far more often. So a
 * Timeline plays them back a little late at a steady pace, and fills in the moments between.
 */
export class Timeline {
  private readonly worlds: Immutable<World>[] = [];
  /** The tick on the screen, with a fraction. */
  private tick = 0;
  private lastFrame = 0;

  add(world: Immutable<World>): void {
    this.worlds.push(world);
    if (this.worlds.length > MAX_WORLDS) this.worlds.shift();
  }

  /** Returns what to draw, or undefined before the first world. now is any steady clock, counted in ticks. */
  sceneAt(now: number): World | undefined {
    const oldest = this.worlds.at(0);
    const newest = this.worlds.at(-1);
    if (!oldest || !newest) return undefined;

    // Follow our own clock, and lean gently towards the server's, since the two drift apart.
    const elapsed = now - this.lastFrame;
    this.lastFrame = now;
    this.tick += elapsed;
    this.tick += (newest.Tick - DELAY - this.tick) * Math.min(elapsed / 10, 1);
    this.tick = Math.min(Math.max(this.tick, oldest.Tick), newest.Tick);

    let before = oldest;
    for (const world of this.worlds) if (world.Tick <= this.tick) before = world;
    const after = this.worlds.find((world) => world.Tick > this.tick) ?? newest;
    const share = after === before ? 0 : (this.tick - before.Tick) / (after.Tick - before.Tick);
    return { Tick: this.tick, Players: blend(before.Players, after.Players, share), Bots: blend(before.Bots, after.Bots, share) };
  }
}

/** Returns the bodies of after, each that share of the way from where it was before. */
function blend(before: readonly Body[], after: readonly Body[], share: number): Body[] {
  const earlier = new Map(before.map((body) => [body.ID, body]));
  return after.map((to) => {
    const from = earlier.get(to.ID) ?? to;
    return { ID: to.ID, X: from.X + (to.X - from.X) * share, Y: from.Y + (to.Y - from.Y) * share };
  });
}
