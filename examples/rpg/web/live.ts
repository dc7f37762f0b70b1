// All that a page needs to play the live game. The token is from your login service.
import { Client } from "./generated/gamewire.js";
import { Closing, protocol } from "./generated/messages.js";

export function play(url: string, token: string, showBanner: (text: string) => void, showDialog: (text: string) => void): Client {
  const client = new Client(protocol, { credentials: token });
  client.onReconnecting((reconnecting) => showBanner(reconnecting ? "Reconnecting..." : ""));
  client.on(Closing, (notice) => showBanner(`This server closes in ${notice.In / 1000} seconds.`));
  void client.closed.then((why) => showDialog(why.reason === "kicked" ? why.text : why.message));
  client.connect(url).catch(() => undefined); // closed also reports a failure to connect
  return client;
}
