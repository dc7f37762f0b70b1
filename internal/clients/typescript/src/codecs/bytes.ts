/** Up to this many bytes, a loop copies them in less time than it takes to make a subarray. */
const SHORT_COPY = 32;

/** Copies the bytes of source from start to end into target, at an offset. */
export function copyBytes(target: Uint8Array, at: number, source: Uint8Array, start: number, end: number): void {
  if (end - start === source.length && end > start) target.set(source, at);
  else if (end - start > SHORT_COPY) target.set(source.subarray(start, end), at);
  else for (let i = start; i < end; i++) target[at++] = source[i] ?? 0;
}
