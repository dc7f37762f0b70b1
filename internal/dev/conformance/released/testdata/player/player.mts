// The released TypeScript client's side of interop_test.go, which describes what it does and
// prints. Its imports exist only in that test's folder, so the test checks its types. The
// extension keeps it out of the project that checks the rest of the TypeScript.

// oxlint-disable -- without its imports, the linter takes every value for an unsafe one.

import { Client, type Codec, PeerError } from "./gamewire.js";
import { Buy, Realm, Receipt, Say, Terrain, protocol } from "./messages.js";

function show<T>(type: Codec<T>, value: unknown): void {
  // A snapshot's value is a T that is read-only, and encoding only reads it.
  console.log(type.name, Buffer.from(type.encode(value as T)).toString("hex"));
}

const client = new Client(protocol);
client.on(Say, (say) => show(Say, say));
client.onSnapshot(Terrain, (terrain) => show(Terrain, terrain));
client.onSnapshot(Realm, (world, replica) => {
  show(Realm, world);
  console.log(`units ${replica.came("Units").length} ${replica.went("Units").length}`);
});
await client.connect(`ws://${process.argv[2]}:${process.argv[3]}/`);

show(Receipt, await client.call(Buy, { Ware: "sword", Count: 300 }));
try {
  await client.call(Buy, { Ware: "moon", Count: 0 });
} catch (failure) {
  if (!(failure instanceof PeerError) || failure.reason !== "refused") throw failure;
  console.log("refused", failure.text);
}
client.send(Say, { Text: "hail, 勇者", Shout: true });

const end = await client.closed;
if (end.reason !== "kicked") throw end;
console.log("kicked", end.text);
if (client.rtt > 0) console.log("pinged");
