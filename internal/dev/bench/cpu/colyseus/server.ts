// The game of ../game/game.go on Colyseus. ../child.go says how the benchmark talks to it.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { type Client, Room, Server } from "@colyseus/core";
import { schema, type SchemaType, StateView, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const tickRate = 30;
const playersInARoom = 50;
const entitiesInARoom = 100;
const side = 1024;
const sight = 256;
const inputType = 0;

const hasViews = process.argv[2] === "views";
let playing = false;
let inputs = 0;

const Entity = schema({ x: t.int16(), y: t.int16() }, "Entity");
const World = schema({ entities: hasViews ? t.map(Entity).view() : t.map(Entity) }, "World");

/** An entity, with what only the server knows. Plain fields are cheaper to read than a schema's. */
interface Body {
  entity: SchemaType<typeof Entity>;
  x: number;
  y: number;
  dx: number;
  dy: number;
}

interface Seat {
  body: Body;
  /** What the view holds, so that it is touched only when that changes. */
  seen: boolean[];
}

type Player = Client<{ userData: Seat }>;

function isNear(a: number, b: number): boolean {
  return ((a - b + sight) & (side - 1)) < 2 * sight;
}

class Game extends Room<{ client: Player }> {
  override maxClients = playersInARoom;
  override state = new World();
  private readonly bodies: Body[] = [];
  private seated = 0;

  override onCreate(): void {
    for (let i = 0; i < entitiesInARoom; i++) {
      const x = (i * 397) % side;
      const y = (i * i * 61) % side;
      const entity = new Entity({ x, y });
      this.state.entities.set(String(i), entity);
      this.bodies.push({ entity, x, y, dx: (i % 4) + 1, dy: (i % 7) - 3 });
    }
    // Raw bytes under a numeric type are the cheapest message that Colyseus has.
    this.onMessageBytes(inputType, (client: Player, bytes: Uint8Array) => {
      const { body } = client.userData!;
      body.dx = (bytes[0] << 24) >> 24;
      body.dy = (bytes[1] << 24) >> 24;
      inputs++;
    });
    this.setFixedTimestep(() => this.step(), tickRate);
    this.patchRate = null; // step sends the patch, which saves a second timer
  }

  override onJoin(client: Player): void {
    client.userData = { body: this.bodies[this.seated++], seen: this.bodies.map(() => false) };
    if (hasViews) {
      client.view = new StateView();
    }
  }

  private step(): void {
    if (!playing) {
      return;
    }
    for (const body of this.bodies) {
      body.x = (body.x + body.dx) & (side - 1);
      body.y = (body.y + body.dy) & (side - 1);
      body.entity.x = body.x;
      body.entity.y = body.y;
    }
    if (hasViews) {
      for (const client of this.clients) {
        this.see(client.userData!, client.view!);
      }
    }
    this.broadcastPatch();
  }

  private see({ body: own, seen }: Seat, view: StateView): void {
    for (let i = 0; i < entitiesInARoom; i++) {
      const body = this.bodies[i];
      const near = isNear(body.x, own.x) && isNear(body.y, own.y);
      if (near && !seen[i]) {
        view.add(body.entity);
      } else if (!near && seen[i]) {
        view.remove(body.entity);
      }
      seen[i] = near;
    }
  }
}

const web = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: web }), greet: false });
server.define("game", Game);
await server.listen(0, "127.0.0.1");
console.log(`127.0.0.1:${(web.address() as AddressInfo).port}`);

for await (const _ of createInterface({ input: process.stdin })) {
  playing = true;
  console.log(inputs);
}
process.exit();
