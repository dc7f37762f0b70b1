// Lets Node 20 run TypeScript as later versions do, with `node --import ./strip.js`.
// amaro is the stripper inside Node, and imports resolve as they always do, so what runs
// this way also runs under Node's own type stripping.

import { readFile } from "node:fs/promises";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";
import amaro from "amaro";

// Node loads this file once more, on the thread that runs its hooks.
if (isMainThread) register(import.meta.url);

/** @type {import("node:module").LoadHook} */
export async function load(url, context, nextLoad) {
  if (!url.endsWith(".ts")) return nextLoad(url, context);
  const { code } = amaro.transformSync(await readFile(new URL(url), "utf8"), { mode: "strip-only" });
  return { format: "module", source: code, shortCircuit: true };
}
