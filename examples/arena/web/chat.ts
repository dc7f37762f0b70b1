// The chat's box and its log.

import { element, find } from "./dom.js";
import { PeerError } from "./generated/gamewire.js";

const MAX_LINES = 50;

const input = find("input", HTMLInputElement);
const log = find("#chat", HTMLElement);
const lines = find("#chat > div", HTMLElement);

/** Passes a line to the server, and rejects if that does not take it. */
type Say = (text: string) => Promise<unknown>;

/** Opens the chat box, and passes each line that the visitor enters to say. */
export function openChat(say: Say): void {
  // Enter opens the box for one line. A box that was clicked stays open.
  let openedByKey = false;
  input.disabled = false;
  input.addEventListener("blur", () => (openedByKey = false));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key === "Enter" && event.target === document.body) {
      event.preventDefault(); // or this same key would submit the empty box
      input.focus();
      openedByKey = true;
    }
  });
  find("canvas", HTMLElement).addEventListener("pointerdown", () => input.blur());
  find("form", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value.trim() !== "") void send(input.value, say);
    input.value = "";
    if (openedByKey) input.blur();
  });
}

export function closeChat(): void {
  input.disabled = true;
}

export function showLine(name: string, color: string, text: string): void {
  const speaker = element("b", name);
  speaker.style.color = color;
  addLine(speaker, element("bdi", text)); // right-to-left text must not displace the name
}

/** Keeps the visitor's line in view until the server has taken it. */
async function send(text: string, say: Say): Promise<void> {
  const note = element("i", "Sending…");
  const line = addLine(element("bdi", text), note);
  line.className = "unsent";
  log.scrollTop = 0;
  try {
    await say(text);
    line.remove();
  } catch (error) {
    const wasRefused = error instanceof PeerError && error.reason === "refused";
    note.textContent = wasRefused ? `Not sent. ${error.text}` : "This may not have been sent.";
    lines.append(line); // later lines may have pushed it out of view
    if (input.value !== "") return;
    input.value = text;
    input.setSelectionRange(0, text.length); // so that the next line replaces it
  }
}

function addLine(first: HTMLElement, second: HTMLElement): HTMLElement {
  const line = element("p");
  line.append(first, " ", second);
  lines.append(line);
  // The log's scrollTop counts from its bottom, so it follows new lines by itself. Undo that for a reader who has scrolled up.
  if (log.scrollTop < -1) log.scrollTop -= line.offsetHeight;
  if (lines.childElementCount > MAX_LINES) lines.firstElementChild?.remove();
  return line;
}
