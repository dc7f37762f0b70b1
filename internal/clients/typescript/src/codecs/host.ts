// Some hosts, such as those of mini games, lack globals that browsers and Node have. So nothing
// touches those while this file loads, and the first use of a codec or a Client names what is missing.

/** Returns the error for a global that the host lacks. */
export function needsPolyfill(what: string): TypeError {
  return new TypeError(`this JavaScript host needs a polyfill that gives ${what}`);
}

// Node's types declare these classes only as values.
let hostDecoder: InstanceType<typeof TextDecoder> | undefined;
let hostEncoder: InstanceType<typeof TextEncoder> | undefined;

/** Returns the host's decoder of UTF-8. */
export function utf8Decoder(): InstanceType<typeof TextDecoder> {
  if (typeof TextDecoder !== "function") throw needsPolyfill("TextDecoder, for UTF-8 and with the option ignoreBOM");
  // Without ignoreBOM, a leading U+FEFF would be dropped from every string.
  hostDecoder ??= new TextDecoder("utf-8", { ignoreBOM: true });
  return hostDecoder;
}

/** Returns the host's encoder of UTF-8. */
export function utf8Encoder(): InstanceType<typeof TextEncoder> {
  if (hostEncoder !== undefined) return hostEncoder;
  const encoder = typeof TextEncoder === "function" ? new TextEncoder() : undefined;
  if (typeof encoder?.encodeInto !== "function") throw needsPolyfill("TextEncoder, with the method encodeInto");
  hostEncoder = encoder;
  return encoder;
}
