/**
 * Why some bytes or a value were refused. These are the causes of Go's message package:
 *
 * - "truncated": the bytes end too soon.
 * - "malformed": the bytes or the value are not of the declared form.
 * - "too large": a size or a number is past its limit.
 * - "missing": a required extension is absent.
 */
export type Cause = "truncated" | "malformed" | "too large" | "missing";

/**
 * The one error that encode and decode throw. Its cause, field and offset are those that Go
 * reports. It never quotes content, which may hold passwords.
 */
export class WireError extends Error {
  declare readonly cause: Cause;
  /** The path of the value at fault, as in "Snapshot.Entities[3].HP". */
  readonly field: string;
  /**
   * Where that value starts in the input, or in the output. When encoding fails inside a union's
   * variant, or an extension that is sent as a list, it counts from the start of that variant or value.
   */
  readonly offset: number;
  /** What was found and what was allowed. */
  readonly reason: string;

  constructor(cause: Cause, offset: number, reason: string, field = "") {
    super(`${field} at byte ${offset}: ${reason}`);
    this.name = "WireError";
    this.cause = cause;
    this.field = field;
    this.offset = offset;
    this.reason = reason;
  }
}

/**
 * Returns error with a field's name, or an element's index, put before its path.
 * Keeping a path up to date would slow every message, so each codec adds its own
 * part only while an error passes through it.
 */
export function within(error: unknown, part: string | number): unknown {
  if (!(error instanceof WireError)) return error;
  const outer = typeof part === "number" ? `[${part}]` : part;
  return new WireError(error.cause, error.offset, error.reason, outer + error.field);
}

/**
 * Names the type of a value, as in "number" or "Date". Unlike instanceof, it also
 * knows the objects of another realm, such as a frame or a test runner's sandbox.
 */
export function typeName(value: unknown): string {
  if (value === null) return "null";
  return typeof value === "object" ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;
}

/** Reports whether value is a Uint8Array, as Node's Buffer is too. */
export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || typeName(value) === "Uint8Array";
}
