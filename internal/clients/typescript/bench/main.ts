// The TypeScript contenders of the bench command. internal/dev/bench/external.go describes
// the lines that pass between the two. The arguments are encode or decode, a message and a
// library. Each library has a process of its own, since objects with the same fields share
// a hidden class, through which one library would slow another.

import * as entity from "../../../dev/bench/generated/entity.ts";
import type { Codec } from "../../../dev/bench/generated/gamewire.ts";
import * as rpg from "../../../dev/bench/generated/rpg.ts";
import * as variants from "../../../dev/bench/generated/variants.ts";
import { type Contender, serve } from "./external.ts";
import { type Coder, checksum, rivals } from "./rivals.ts";

const [job, message = "", library] = process.argv.slice(2);

function contender<T extends object>({ name, encode, decode }: Coder<T>, values: T[]): Contender {
  const contents = values.map((value) => encode(value));
  // Results are kept, so that the engine cannot leave out making them.
  let bytes: Uint8Array = new Uint8Array();
  let decoded: object = {};
  if (job === "encode") {
    const run = (): void => {
      for (const value of values) bytes = encode(value);
    };
    return { name, run, check: () => checksum(decode(bytes)) };
  }
  const run = (): void => {
    for (const content of contents) decoded = decode(content);
  };
  return { name, run, check: () => checksum(decoded) };
}

function race<T extends object>(codec: Codec<T>): (contents: Uint8Array[]) => Contender[] {
  return (contents) => {
    const values = contents.map((content) => codec.decode(content));
    if (library === "gamewire") return [contender({ ...codec, name: library }, values)];
    const settings = rivals(message).filter(({ name }) => name === library);
    return settings.map((setting) => contender(setting, values.map(setting.prepare)));
  };
}

const races = new Map([
  ["Snapshot", race(rpg.Snapshot)],
  ["Inventory", race(rpg.Inventory)],
  ["ListedInventory", race(rpg.Inventory)],
  ["Input", race(rpg.Input)],
  ["Names", race(entity.Snapshot)],
  ["Grown", race(variants.Grown)],
  ["Compact", race(variants.Compact)],
]);

const prepare = races.get(message);
if (prepare === undefined) throw new Error(`there is no message ${message}`);
await serve(prepare);
