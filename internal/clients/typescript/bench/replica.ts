// The bench command's contenders for decoding a game's ticks. The arguments are a message
// of internal/dev/traces, a contender's name, and for Colyseus a setting. Our inputs are
// snapshots, and Colyseus's are the plain states, which it first encodes in its own way.
// With the name "bytes", it prints the mean size of Colyseus's patches and ends.

import { text } from "node:stream/consumers";
import type { Immutable, SnapshotType } from "../../../dev/bench/generated/gamewire.ts";
import * as traces from "../../../dev/bench/generated/traces.ts";
import { type Entities, type Fields, type Recording, inSteps, record } from "./colyseus.ts";
import { type Contender, serve } from "./external.ts";

const [message = "", name = "", setting] = process.argv.slice(2);

/** Returns a contender whose checksum covers every field of every tick, in any order of entities. */
function contender(play: Recording["play"]): Contender {
  let sum = 0;
  play((state) => {
    sum = Math.imul(sum, 31);
    for (const [id, fields] of state) {
      let hash = id;
      for (const value of Object.values(fields)) {
        hash = Math.imul(hash, 33) + (typeof value === "string" ? Buffer.from(value).reduce((a, b) => a + b, 0) : Number(value));
      }
      sum = (sum + hash) | 0;
    }
  });
  return { name, run: () => play(), check: () => sum };
}

function byID(list: readonly { readonly ID: number }[], convert: (name: string, value: Fields[string]) => Fields[string]): Entities {
  const fieldsOf = (fields: Fields): Fields => Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, convert(field, value)]));
  return new Map(list.map(({ ID, ...fields }) => [ID, fieldsOf(fields)]));
}

interface Trace {
  readonly ours: (snapshots: Uint8Array[]) => Recording["play"];
  readonly theirs: (states: Uint8Array[]) => Recording;
}

function trace<T, Lists>(type: SnapshotType<T, Lists>, listOf: (state: T | Immutable<T>) => readonly { readonly ID: number }[]): Trace {
  return {
    theirs: (states) => record(states.map((state) => byID(listOf(type.decode(state)), (_, value) => value)), setting === "int16" ? setting : "quantized"),
    ours(snapshots) {
      let replica = type.newReplica();
      return (visit) => {
        // A replica refuses a snapshot twice, so each run renumbers them to follow the last run's.
        // That changes only the low 15 bits, so it takes a new replica when those run out.
        if (replica.sequence + snapshots.length > 0x7fff) replica = type.newReplica();
        for (const bytes of snapshots) {
          bytes[0] = ((bytes[0] ?? 0) & 0x80) | ((replica.sequence + 1) >> 8);
          bytes[1] = replica.sequence + 1;
          if (replica.apply(bytes) !== "applied" || replica.value === undefined) throw new Error("a snapshot was not applied");
          visit?.(byID(listOf(replica.value), inSteps));
        }
      };
    },
  };
}

const chosen = new Map([
  ["Crowd", trace(traces.Crowd, (crowd) => crowd.Walkers)],
  ["Pile", trace(traces.Pile, (pile) => pile.Bodies)],
  ["Battle", trace(traces.Battle, (battle) => battle.Fighters)],
]).get(message);
if (chosen === undefined) throw new Error(`there is no message ${message}`);

if (name === "bytes") {
  const { patches } = chosen.theirs((await text(process.stdin)).split(" ").map((hex) => Buffer.from(hex, "hex")));
  console.log(patches.reduce((total, patch) => total + patch.length, 0) / patches.length);
} else {
  await serve((contents) => [contender(setting === undefined ? chosen.ours(contents) : chosen.theirs(contents).play)]);
}
