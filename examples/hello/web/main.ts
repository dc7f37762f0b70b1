// The browser client of the hello game. It shows who is there, and takes one step.
import { Client } from "./generated/gamewire.js";
import { Login, Move, protocol, World } from "./generated/messages.js";

const client = new Client(protocol);
client.onSnapshot(World, (world) => show(world.Heroes.map((hero) => hero.Name).join()));
void client.closed.then((why) => show(why.message));
await client.connect("ws://localhost:8000/play");
const welcome = await client.call(Login, { Name: "ada" });
client.send(Move, { DX: 1, DY: 0 });
document.title = `hero ${welcome.ID}`;

function show(text: string): void {
  document.body.textContent = text;
}
