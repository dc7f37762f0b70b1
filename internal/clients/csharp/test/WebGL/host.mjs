// Runs Gamewire.jslib on Node's WebSocket, for JslibInNode.cs. A line of input is a function's
// name, the memory in Base64, and the arguments. The output is its result and, for GamewireReceive,
// a second line with the memory that it has filled.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";

// What Emscripten gives a library.
const heap = Buffer.alloc(32 << 20);
const library = {};
Object.assign(globalThis, {
  HEAPU8: new Uint8Array(heap.buffer),
  UTF8ToString: (at) => heap.toString("utf8", at, heap.indexOf(0, at)),
  LibraryManager: { library },
  mergeInto: Object.assign,
});
runInThisContext(readFileSync(new URL("../../src/Connection/Gamewire.jslib", import.meta.url), "utf8"));
globalThis.gamewire = library.$gamewire;

// When a socket fails to open, a browser reports an error and then a close. Node 20 leaves out the close.
globalThis.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("error", () => this.onclose?.({ code: 1006 }));
  }
};

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [name, memory, ...numbers] = line.split(" ");
    heap.write(memory, "base64");
    const result = library[name](...numbers.map(Number)) ?? 0;
    process.stdout.write(name === "GamewireReceive" ? `${result}\n${heap.toString("base64", 0, result)}\n` : `${result}\n`);
  })
  .on("close", () => process.exit());
