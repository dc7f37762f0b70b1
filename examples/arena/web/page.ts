// The panels around the canvas. Text from the server or from other players goes into the
// page only through textContent, so that it can never be read as HTML.

import { colorOf, nameOf } from "./draw.js";
import { type Immutable, type PeerError, WireError } from "./generated/gamewire.js";
import type { World } from "./generated/messages.js";

const MAX_CHAT_LINES = 50;

export const canvas = find("canvas", HTMLCanvasElement);
const input = find("input", HTMLInputElement);

/** Shows the figures. The two rates are in bytes a second, and rtt is in milliseconds. */
export function showStats(world: Immutable<World>, received: number, full: number, rtt: number): void {
  const players = world.Players.length;
  setText("#crowd", `${players} ${players === 1 ? "player" : "players"}, ${world.Bots.length} bots`);
  setText("#received", `${(received / 1000).toFixed(1)} kB/s`);
  setText("#full", `${(full / 1000).toFixed(1)} kB/s`);
  setText("#rtt", `${rtt.toFixed(1)} ms`);
  find("meter", HTMLMeterElement).value = received / full;
}

/** Opens the chat box, and passes each line that the visitor enters to say, which throws if the protocol refuses it. */
export function onChat(say: (text: string) => void): void {
  input.disabled = false;
  find("form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      if (input.value.trim() !== "") say(input.value);
    } catch (error) {
      // The codec knows the limit of Say.Text, so the page need not repeat it.
      if (!(error instanceof WireError)) throw error;
      input.setCustomValidity(error.cause === "too large" ? "This line is too long." : "This line has a broken character.");
      input.reportValidity();
      return;
    }
    input.value = "";
    input.blur(); // gives the keys back to the game
  });
  input.addEventListener("input", () => input.setCustomValidity(""));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key === "Enter" && event.target === document.body) {
      event.preventDefault(); // or this same key would submit the empty box
      input.focus();
    }
  });
}

export function showLine(from: number, text: string): void {
  const name = document.createElement("b");
  name.textContent = nameOf(from);
  name.style.color = colorOf(from);
  const words = document.createElement("bdi"); // right-to-left text must not displace the name
  words.textContent = text;
  const line = document.createElement("p");
  line.append(name, " ", words);

  const chat = find("#chat", HTMLElement);
  chat.append(line);
  if (chat.childElementCount > MAX_CHAT_LINES) chat.firstElementChild?.remove();
  chat.scrollTop = chat.scrollHeight;
}

/** Tells the visitor why the game is over. */
export function showEnd(why: PeerError): void {
  const [reason, detail] = explain(why);
  setText("#reason", reason);
  setText("#detail", detail);
  for (const figure of ["#crowd", "#received", "#full", "#rtt"]) setText(figure, "–");
  find("meter", HTMLMeterElement).value = 0;
  input.disabled = true;
  find("button", HTMLButtonElement).addEventListener("click", () => location.reload());
  const dialog = find("dialog", HTMLDialogElement);
  dialog.show();
  dialog.focus(); // not its button, which a visitor who is still typing would press unread
}

function explain(why: PeerError): [reason: string, detail: string] {
  switch (why.reason) {
    case "kicked":
      return ["You were kicked", why.text];
    case "shutdown":
      return ["The server has shut down", "Join again once it is back."];
    case "lost":
    case "idle":
    case "timeout":
      return ["Lost the server", "Check that it is running, and that you are online."];
    case "incompatible":
      return ["This page is out of date", "Joining again loads the server's version."];
    default:
      return ["Disconnected", why.message];
  }
}

function setText(selector: string, text: string): void {
  find(selector, HTMLElement).textContent = text;
}

function find<T extends Element>(selector: string, type: new () => T): T {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}
