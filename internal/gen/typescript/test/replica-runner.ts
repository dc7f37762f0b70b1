// TypeScript's runner for the conformance tests of replicas. The top of interop_test.go, in
// internal/dev/conformance/worlds, describes the requests.

import type { SnapshotType } from "./generated/gamewire.ts";
import * as worlds from "./generated/worlds.ts";
import { answerRequests, atAnOffset } from "./requests.ts";
import { type Value, format } from "./values.ts";

/** Answers the requests about one replica. */
type Follower = (verb: string, operand: string) => string;

interface World {
  readonly name: string;
  readonly read: (bytes: Uint8Array) => string;
  readonly follow: () => Follower;
}

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- every generated type is a Value
const spell = (value: unknown): string => `ok ${format(value as Value)}`;

function world<T, Lists>(type: SnapshotType<T, Lists>, ...lists: NoInfer<keyof Lists & string>[]): World {
  const follow = (): Follower => {
    const replica = type.newReplica();
    return (verb, operand) => {
      if (verb === "value") return spell(replica.value);
      if (verb === "came" || verb === "went") {
        const entities = lists.flatMap((list) => replica[verb](list).map((keys) => [`${type.name}.${list}`, keys].flat().join(":")));
        return ["ok", ...entities].join(" ");
      }
      const input = atAnOffset(operand);
      const result = replica.apply(input);
      input.fill(0xee); // Nothing may depend on it.
      return result === "applied" ? `ok ${replica.sequence}` : result.replace(" ", "");
    };
  };
  return { name: type.name, read: (bytes) => spell(type.decode(bytes)), follow };
}

const all = [
  world(worlds.Simple, "Units"),
  world(worlds.Nothing),
  world(worlds.Numbers, "Rows"),
  world(worlds.Keys, "Signed", "Wide", "Unsigned", "Pointers", "Embedded", "Map", "WideMap", "Set", "Optional", "Names"),
  world(worlds.Nested, "Teams", "Teams[].Players", "Teams[].Players[].Items", "Sides[0]", "Sides[1]", "Boss.Players", "Boss.Players[].Items"),
  world(worlds.Blobs, "Rows", "Sealed.Seals", "Sealed.ByID"),
  world(worlds.Hungry, "Rows", "Stores"),
  world(worlds.Old, "Ships", "Ships[].Guns"),
  world(worlds.Grown, "Ships", "Ships[].Guns", "Ships[].Cargo", "Shots", "Shots[].Guns", "Shots[].Cargo"),
  world(worlds.Strict, "Units"),
  world(worlds.Unions, "Rows"),
  world(worlds.Sparse, "Rows", "Rows[].Items", "Bytes", "Held"),
  world(worlds.Lists, "Rows"),
];

function named(name: string): World {
  const found = all.find((w) => w.name === name);
  if (found === undefined) throw new Error(`there is no snapshot ${name}`);
  return found;
}

let follower: Follower | undefined;
await answerRequests(([verb = "", first = "", second = ""]) => {
  if (verb === "read") return named(first).read(atAnOffset(second));
  if (verb === "replica") {
    follower = named(first).follow();
    return "ok";
  }
  if (follower === undefined) throw new Error(`${verb} came before replica`);
  return follower(verb, first);
});
