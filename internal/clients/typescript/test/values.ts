// Values as the conformance tests spell them. The package comment of
// internal/dev/conformance/runner describes the words.

/** Any value that a codec takes or gives. */
export type Value = null | boolean | number | bigint | string | Date | Uint8Array | Value[] | Map<Value, Value> | Struct;

interface Struct {
  [field: string]: Value;
}

function hex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("hex");
}

/** Returns the words of a value. */
export function format(value: Value): string {
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "bigint") return `l${value}`;
  if (typeof value === "string") return `s${hex(Buffer.from(value))}`;
  if (typeof value === "number") {
    const bits = Buffer.alloc(8);
    bits.writeDoubleBE(value);
    return `f${hex(bits)}`;
  }
  if (value instanceof Date) return `t${BigInt(value.getTime()) * 1000n}`;
  if (value instanceof Uint8Array) return `b${hex(value)}`;
  if (Array.isArray(value)) return ["[", ...value.map(format), "]"].join(" ");
  if (value instanceof Map) return ["<", ...[...value].flat().map(format), ">"].join(" ");
  const { $type, ...fields } = value;
  const words = Object.entries(fields).map(([name, field]) => `${encodeURIComponent(name)} ${format(field)}`);
  const struct = ["{", ...words, "}"].join(" ");
  return typeof $type === "string" ? `u ${encodeURIComponent($type)} ${struct}` : struct;
}

/** Returns the value that words spell. */
export function parse(words: readonly string[]): Value {
  let at = 0;
  const next = (): string => {
    const word = words[at++];
    if (word === undefined) throw new Error("the value ends early");
    return word;
  };
  const until = <T>(end: string, item: () => T): T[] => {
    const items: T[] = [];
    while (words[at] !== end) items.push(item());
    at++;
    return items;
  };
  const fields = (): Struct => {
    const name = (): string => decodeURIComponent(next()).replace(/^__proto__$/, "__proto___");
    return Object.fromEntries(until("}", () => [name(), value()] as const));
  };
  const key = (): Value => {
    const parsed = value();
    return parsed instanceof Uint8Array ? hex(parsed) : parsed;
  };
  const value = (): Value => {
    const word = next();
    const rest = word.slice(1);
    if (word === "null") return null;
    if (word === "true" || word === "false") return word === "true";
    switch (word[0]) {
      case "i":
        return Number(rest);
      case "l":
        return BigInt(rest);
      case "f":
        return Buffer.from(rest, "hex").readDoubleBE();
      case "s":
        return Buffer.from(rest, "hex").toString();
      case "b":
        return Buffer.from(rest, "hex");
      case "t":
        return new Date(Number(BigInt(rest) / 1000n));
      case "d":
        return Number(rest) / 1e6;
      case "[":
        return until("]", value);
      case "<":
        return new Map(until(">", () => [key(), value()] as const));
      case "{":
        return fields();
      case "u": {
        const $type = decodeURIComponent(next());
        next();
        return { $type, ...fields() };
      }
      default:
        throw new Error(`no value starts with ${word}`);
    }
  };
  return value();
}
