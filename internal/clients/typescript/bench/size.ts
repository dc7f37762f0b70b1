// Prints the bytes that each part of the runtime adds to a page, if the page uses all of it.

import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

function measure(...parts: string[]): { minified: number; gzipped: number } {
  const contents = parts.map((part) => `export * from "./${part}/index.ts";`).join("\n");
  const stdin = { contents, resolveDir: join(import.meta.dirname, "../src") };
  const code = buildSync({ stdin, bundle: true, minify: true, format: "esm", write: false }).outputFiles[0]?.text ?? "";
  return { minified: code.length, gzipped: gzipSync(code, { level: 9 }).length };
}

const codecs = measure("codecs");
console.log(`the codecs are ${codecs.minified} bytes minified, and ${codecs.gzipped} gzipped`);
for (const part of ["snapshots", "connection"]) {
  const both = measure("codecs", part);
  console.log(`the ${part} part adds ${both.minified - codecs.minified} and ${both.gzipped - codecs.gzipped}`);
}
