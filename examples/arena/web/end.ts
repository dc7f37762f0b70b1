// The dialog that says why the game is over.

import { find, setText } from "./dom.js";
import type { PeerError } from "./generated/gamewire.js";

export function showEnd(why: PeerError, hadJoined: boolean): void {
  const [reason, detail] = explain(why, hadJoined);
  setText("#reason", reason);
  setText("#detail", detail);
  const button = find("button", HTMLButtonElement);
  button.addEventListener("click", () => {
    button.disabled = true;
    button.textContent = "Trying to join…";
    void reloadOnceServed();
  });
  const dialog = find("dialog", HTMLDialogElement);
  dialog.show();
  dialog.focus(); // not its button, which a visitor who is still typing would press unread
}

function explain(why: PeerError, hadJoined: boolean): [reason: string, detail: string] {
  switch (why.reason) {
    case "kicked": // which is also how join's refusal arrives
      return hadJoined ? ["You were kicked", why.text] : [why.text, ""];
    case "shutdown":
      return ["The server has shut down", "Join again once it is back."];
    case "expired":
      return ["Your game has ended", "You were away for too long, or the server has restarted."];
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

/** Reloading while the server is down would leave the visitor on the browser's error page. */
async function reloadOnceServed(): Promise<void> {
  const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  if (response?.ok) location.reload();
  else setTimeout(() => void reloadOnceServed(), 1000);
}
