// The panel that says how the connection is doing.

import { find, setText } from "./dom.js";
import type { Immutable } from "./generated/gamewire.js";
import type { World } from "./generated/messages.js";

/** Shows the figures. The two rates are in bytes a second, and rtt is in milliseconds. */
export function showFigures(world: Immutable<World>, received: number, full: number, rtt: number): void {
  const players = world.Players.length;
  setText("#status", `${players} ${players === 1 ? "player" : "players"}, ${world.Bots.length} bots`);
  setText("#received", `${(received / 1000).toFixed(1)} kB/s`);
  setText("#full", `${(full / 1000).toFixed(1)} kB/s`);
  setText("#rtt", `${rtt.toFixed(1)} ms`);
  find("meter", HTMLMeterElement).value = received / full;
  find("header", HTMLElement).classList.remove("waiting");
}

/** Says why there are no figures. */
export function showStatus(status: string): void {
  setText("#status", status);
  for (const figure of ["#received", "#full", "#rtt"]) setText(figure, "–");
  find("meter", HTMLMeterElement).value = 0;
  find("header", HTMLElement).classList.add("waiting");
}
