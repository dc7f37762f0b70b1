// The same messages in protobufjs and msgpackr. Each is tried with several settings, and
// the bench command counts the best. Both get times as plain numbers, which spares them
// making a Date, and may return views of a shared buffer, which spares them an ArrayBuffer.

import { FLOAT32_OPTIONS, type Options, Packr, isNativeAccelerationEnabled } from "msgpackr";
import protobuf from "protobufjs";

/** One way of encoding values. */
export interface Coder<T> {
  readonly name: string;
  readonly encode: (value: T) => Uint8Array;
  readonly decode: (bytes: Uint8Array) => T;
}

/** A rival. prepare turns a value of ours into the form that suits it. */
export interface Library extends Coder<object> {
  readonly prepare: (value: object) => object;
}

const schema = protobuf.parse(
  `syntax = "proto3";
  message Vec3 { float X = 1; float Y = 2; float Z = 3; }
  message Entity {
    uint32 ID = 1; int32 Kind = 2; Vec3 Pos = 3; Vec3 Vel = 4; float Yaw = 5;
    uint32 HP = 6; uint32 MaxHP = 7; uint32 Anim = 8; optional uint32 Target = 9;
  }
  message Snapshot { uint32 Tick = 1; double Time = 2; repeated Entity Entities = 3; }
  message Grown { uint32 Tick = 1; double Time = 2; repeated Entity Entities = 3; }
  message Compact { uint32 Tick = 1; double Time = 2; repeated Entity Entities = 3; }

  message Weapon { int32 MinDamage = 1; int32 MaxDamage = 2; float Speed = 3; }
  message Potion { int32 Heal = 1; double Duration = 2; }
  message Key { uint32 Door = 1; }
  message Enchantment { string Name = 1; uint32 Level = 2; }
  message Item {
    uint32 ID = 1; int32 Count = 2; optional string CustomName = 3; optional uint32 Durability = 4;
    Enchantment Enchant = 5; optional double ExpiresAt = 6; Weapon Weapon = 7; Potion Potion = 8; Key Key = 9;
    uint32 Slot = 10;
  }
  message Inventory { int32 Gold = 1; map<uint32, Item> Slots = 2; }
  message ListedInventory { int32 Gold = 1; repeated Item Slots = 2; }

  message Input { uint32 Seq = 1; Vec3 Move = 2; bool Attack = 3; }

  message NamedEntity {
    fixed32 ID = 1; uint32 Kind = 2; float X = 3; float Y = 4; float Z = 5; float Yaw = 6;
    int32 Health = 7; bool Alive = 8; string Name = 9;
  }
  message Names { uint32 Tick = 1; repeated NamedEntity Entities = 2; }`,
  { keepCase: true },
).root;

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Turns a Map, whose values are already converted, into what a rival takes in its place. */
type MapForm = (map: Map<unknown, object>) => unknown;

const asMap: MapForm = (map) => map;
const asObject: MapForm = (map): unknown => Object.fromEntries(map);
const asList: MapForm = (map) => [...map].map(([Slot, item]) => compact({ ...item, Slot }));

/** Copies an object into the layout that a literal has, which is the quickest to read. */
function compact(value: object): object {
  const layout: unknown = JSON.parse(JSON.stringify(value, (name, field: unknown) => (name !== "" && isObject(field) ? {} : field)));
  return Object.assign(isObject(layout) ? layout : {}, value);
}

/** Returns value with each time as a number, and each union as a field named after its variant. */
function convert(value: object, mapForm: MapForm): object {
  const part = (field: unknown): unknown => {
    if (field instanceof Date) return field.getTime();
    if (field instanceof Map) return mapForm(new Map([...field].map(([key, item]: [unknown, object]) => [key, convert(item, mapForm)])));
    if (Array.isArray(field)) return field.map(part);
    return isObject(field) ? convert(field, mapForm) : field;
  };
  const fields = Object.entries(value).filter(([name]) => name !== "$type");
  const nameOf = (name: string, field: unknown): string => (isObject(field) && "$type" in field ? String(field.$type) : name);
  return compact(Object.fromEntries(fields.map(([name, field]) => [nameOf(name, field), part(field)])));
}

/** Adds up the numbers and string lengths in a value, in whichever library's form. */
export function checksum(value: unknown): number {
  if (!isObject(value) || value instanceof Date) return typeof value === "string" ? value.length : Math.round(16 * Number(value));
  const parts: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  return parts.reduce((sum, [name, part]) => (name === "$type" || name === "Slot" ? sum : sum + checksum(part)), 0);
}

/** Returns the rivals for the message of that name in the schema above. */
export function rivals(message: string): Library[] {
  if (!isNativeAccelerationEnabled) throw new Error("msgpackr's native addon did not load, so it would be timed unfairly");
  const type = schema.lookupType(message);
  const listed = message === "ListedInventory";
  const forProtobuf = (value: object): object => convert(value, listed ? asList : asObject);
  const protobufjs = (prepare: Library["prepare"]): Library => ({
    name: "protobufjs",
    prepare,
    encode: (value) => type.encode(value).finish(true),
    decode: (bytes) => type.decode(bytes),
  });
  const msgpackr = (options: Options): Library => {
    const packr = new Packr({ structures: [], ...options });
    return {
      name: "msgpackr",
      prepare: (value) => convert(value, listed ? asList : asMap),
      encode: (value) => packr.pack(value),
      // oxlint-disable-next-line typescript/no-unsafe-return -- msgpackr declares no better type.
      decode: (bytes) => packr.unpack(bytes),
    };
  };
  return [
    protobufjs(forProtobuf),
    protobufjs((value) => type.fromObject(forProtobuf(value))),
    msgpackr({}),
    msgpackr({ bundleStrings: true }),
    msgpackr({ useFloat32: FLOAT32_OPTIONS.ALWAYS }),
    msgpackr({ useFloat32: FLOAT32_OPTIONS.ALWAYS, bundleStrings: true }),
  ];
}
