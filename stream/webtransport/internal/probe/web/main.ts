// The page of the test that plays in a browser. It tells the server what it has seen.
import { Client } from "./generated/gamewire.js";
import { protocol, Seen, Shot, World } from "./generated/messages.js";

const report = (problem: unknown): boolean => navigator.sendBeacon("/problem", String(problem));
addEventListener("error", (event) => report(event.message));
addEventListener("unhandledrejection", (event) => report(event.reason));

const client = new Client(protocol);
let lastShot = 0;
client.on(Shot, (shot) => (lastShot = shot.Tick));
client.onSnapshot(World, (world) => {
  client.send(Seen, { World: world.Tick, Shot: lastShot, LastInput: client.lastInput, UsesDatagrams: client.usesDatagrams, Mark: "from the page" });
});
void client.closed.then(report);
await client.connect(`ws://${location.host}/play`);
