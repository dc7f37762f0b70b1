// Plays the traces through @colyseus/schema, as leanly as its documentation allows: entities
// are in a map by ID, numbers take 16 bits, only what has changed is assigned, and the
// decoder has no callbacks.

import { Decoder, Encoder, schema, t } from "@colyseus/schema";

/** An entity's numbers by name, and its other values. */
export type Fields = Record<string, number | boolean | string>;

/** A trace's state, whatever its type. */
export type Entities = ReadonlyMap<number, Fields>;

/** The step of each field that has one. The others are in `exact`. */
const STEPS: Readonly<Record<string, number>> = { X: 0.01, Y: 0.01, Z: 0.01, QX: 0.002, QY: 0.002, QZ: 0.002, QW: 0.002 };

/** Returns a field's value with any number of steps as an integer, which is the same in both libraries. */
export function inSteps<T>(name: string, value: T): T | number {
  const step = STEPS[name];
  return step !== undefined && typeof value === "number" ? Math.round(value / step) : value;
}

/** "quantized" has Colyseus scale its numbers. "int16" leaves that to the program, and is not charged for it. */
export type Setting = "quantized" | "int16";

function fieldType(name: string, sample: Fields[string], setting: Setting) {
  const step = STEPS[name];
  // This range makes its steps the same as ours.
  if (step !== undefined) return setting === "int16" ? t.int16() : t.quantized({ min: -32767 * step, max: 32767 * step, bits: 16 });
  if (typeof sample !== "number") return typeof sample === "string" ? t.string() : t.boolean();
  return name === "Health" ? t.uint16() : t.uint8();
}

/** What Colyseus sends for a trace, and a way to receive it. */
export interface Recording {
  readonly patches: readonly Uint8Array[];
  /** Decodes every patch with a new decoder, and shows each state to visit if that is given. */
  readonly play: (visit?: (state: Entities) => void) => void;
}

/** Encodes each state as a patch. The first has the whole state. */
export function record(states: readonly Entities[], setting: Setting): Recording {
  const [sample = {}] = states[0]?.values() ?? [];
  const names = Object.keys(sample);
  const Entity = schema(Object.fromEntries(Object.entries(sample).map(([name, value]) => [name, fieldType(name, value, setting)])), "Entity");
  const World = schema({ entities: t.map(Entity) }, "World");

  Encoder.BUFFER_SIZE = 4 << 20;
  const world = new World();
  const encoder = new Encoder(world);
  const patches = states.map((state, tick) => {
    const before = states[tick - 1];
    for (const id of before?.keys() ?? []) if (!state.has(id)) world.entities.delete(String(id));
    for (const [id, fields] of state) {
      const entity = world.entities.get(String(id)) ?? new Entity();
      for (const [name, value] of Object.entries(fields)) {
        if (value !== before?.get(id)?.[name]) Reflect.set(entity, name, setting === "int16" ? inSteps(name, value) : value);
      }
      if (!before?.has(id)) world.entities.set(String(id), entity);
    }
    const patch = Uint8Array.from(encoder.encode());
    encoder.discardChanges();
    return patch;
  });

  const fieldsOf = (entity: Readonly<Record<string, Fields[string] | undefined>>): Fields =>
    Object.fromEntries(names.map((name) => [name, (setting === "int16" ? entity[name] : inSteps(name, entity[name])) ?? NaN]));
  const play: Recording["play"] = (visit) => {
    const decoder = new Decoder(new World(), encoder.context);
    for (const patch of patches) {
      decoder.decode(patch);
      visit?.(new Map(Array.from(decoder.state.entities.entries(), ([id, entity]) => [Number(id), fieldsOf(entity)])));
    }
  };
  return { patches, play };
}
