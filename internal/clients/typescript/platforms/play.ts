// Plays examples/hello, on whatever platform runs it. .ci/platforms-typescript generates the
// imports, which are spelled as in the manual.

import { Client, PeerError, WireError } from "./generated/gamewire.js";
import { Login, Move, protocol, World } from "./generated/messages.js";

/** Plays against the server at an http: origin, and returns an account of what happened. */
async function play(origin: string): Promise<string> {
  const client = new Client(protocol);
  const came: number[] = [];
  let reach: ((where: string) => void) | undefined;
  let goal = 0;
  client.onSnapshot(World, (world, replica) => {
    came.push(...replica.came("Heroes"));
    const hero = world.Heroes[0];
    if (hero?.X === goal) reach?.(`${hero.Name} at ${hero.X},${hero.Y}`);
  });
  await client.connect(`${origin.replace("http:", "ws:")}/play`);

  const account: string[] = [];
  const describe = (error: unknown): string => {
    if (error instanceof PeerError) return `${error.reason}: ${error.text}`;
    return error instanceof WireError ? `${error.cause}: ${error.field}` : String(error);
  };
  account.push(await client.call(Login, { Name: "" }).then(String, describe));
  account.push(await client.call(Login, { Name: "x".repeat(33) }).then(String, describe));
  // The emoji and the leading U+FEFF take this name through the host's TextEncoder and TextDecoder.
  const welcome = await client.call(Login, { Name: "\ufeffZoë 勇者 🙂" });
  account.push(`hero ${welcome.ID}`);

  // Each step is awaited, so that it comes in a snapshot of its own, as a change from an acknowledged one.
  for (goal = 10; goal <= 30; goal += 10) {
    const reached = new Promise<string>((resolve) => (reach = resolve));
    client.send(Move, { DX: 10, DY: 1 });
    account.push(await reached);
  }
  client.close();
  account.push(`came ${came.join()}`, (await client.closed).reason);
  return account.join("\n");
}

/** Plays, and posts the account or the error to the server, whose test compares it. */
export async function playAndReport(origin: string): Promise<void> {
  const body = await play(origin).catch(String);
  await fetch(`${origin}/account`, { method: "POST", body });
}
