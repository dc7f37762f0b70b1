// Generated code must work as it is, however a project compiles its TypeScript.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";

const tools = join(import.meta.dirname, "..");
const generated = join(tools, "test/generated");
const expected = "2,104,105 true";

/** Makes a project that imports the generated files with that extension. Its main.ts uses only a codec. */
function project(t: TestContext, type: "module" | "commonjs", extension: string): string {
  const dir = mkdtempSync(join(tmpdir(), "gamewire-"));
  t.after(() => rmSync(dir, { recursive: true }));
  cpSync(generated, dir, { recursive: true });
  writeFileSync(join(dir, "package.json"), JSON.stringify({ type }));
  writeFileSync(
    join(dir, "main.ts"),
    `import { WireError } from "./gamewire${extension}";
    import { Question } from "./shapes${extension}";
    const bytes = Question.encode({ Text: "hi" });
    export const send = (socket: WebSocket): void => socket.send(bytes);
    try {
      Question.decode(bytes.subarray(0, 2));
    } catch (error) {
      console.log(bytes.join() + " " + (error instanceof WireError && error.cause === "truncated"));
    }`,
  );
  writeFileSync(
    join(dir, "connect.ts"),
    `import { Client } from "./gamewire${extension}";
    import { Question, protocol } from "./shapes${extension}";
    import { Simple } from "./worlds${extension}";
    export const follow = (client: Client, show: (ids: number[]) => void): unknown =>
      client.onSnapshot(Simple, (world, replica) => show([world.Tick, ...replica.came("Units")]));
    export async function ask(socket: WebSocket): Promise<boolean | null> {
      const client = new Client(protocol);
      await client.connect(socket);
      return (await client.call(Question, { Text: "hi" })).Yes;
    }`,
  );
  return dir;
}

function node(cwd: string, ...args: string[]): string {
  return execFileSync(process.execPath, args, { cwd, encoding: "utf8" }).trim();
}

for (const [compiler, type, flags] of [
  ["typescript", "module", "--module nodenext --verbatimModuleSyntax"],
  ["typescript", "commonjs", "--module nodenext"],
  ["typescript", "module", "--module esnext --moduleResolution bundler --target es2020 --noImplicitOverride"],
  ["typescript", "module", "--module nodenext --target es2017 --lib esnext,dom"], // as Next.js sets up a project
  ["typescript5", "module", "--module nodenext --target es2020 --noUncheckedIndexedAccess"],
] as const) {
  void test(`${compiler} ${flags} makes a ${type} program`, (t) => {
    const dir = project(t, type, ".js");
    node(dir, join(tools, "node_modules", compiler, "bin/tsc"), "--strict", "--declaration", "--outDir", "out", ...flags.split(" "), "main.ts", "connect.ts");
    assert.equal(node(dir, "out/main.js"), expected);
  });
}

for (const extension of [".js", ".ts"]) {
  void test(`Node's type stripping runs it, imported as ${extension}`, (t) => {
    assert.equal(node(project(t, "module", extension), "--import", new URL("../strip.js", import.meta.url).href, "main.ts"), expected);
  });
}

void test("besides the names for programs, the runtime exports only what generated code uses", () => {
  const source = (name: string): string => readFileSync(join(tools, name), "utf8");
  const used = new Set((source("test/generated/shapes.ts") + source("test/generated/worlds.ts")).match(/(?<=\$\.)\w+/g));
  const list = ["codecs", "snapshots"].map((part) => source(`src/${part}/index.ts`).split("only for generated code")[1]).join("");
  const exported: string[] = list.match(/(?<=\{[^}]*)\w+(?=,| \})/g) ?? [];
  assert.ok(exported.includes("readString") && exported.includes("unpackList"));
  assert.deepEqual(exported.filter((name) => !used.has(name)), []);
});

void test("a bundle has only what is used, and needs neither Node nor eval", (t) => {
  const entryPoints = [join(project(t, "module", ""), "main.ts")];
  const bundle = buildSync({ entryPoints, bundle: true, write: false }).outputFiles[0]?.text ?? "";
  for (const unused of ["read$Snapshot", "area$", "layout$", "MoodCalm", "readTime", "findLists", "fingerprint", "PeerError", "SOCKET", "Reassembler", "TableReplica", "Int32Array", "table$", "setTimeout"]) {
    assert.ok(!bundle.includes(unused), `the bundle has ${unused}`);
  }
  const printed: string[] = [];
  const globals = { TextDecoder, TextEncoder, console: { log: (line: string) => printed.push(line) } };
  runInNewContext(bundle, globals, { contextCodeGeneration: { strings: false } });
  assert.deepEqual(printed, [expected]);
});

void test("a bundle has a replica only for a snapshot that is used", (t) => {
  const resolveDir = project(t, "module", "");
  const bundle = (contents: string): string => buildSync({ stdin: { contents, resolveDir }, bundle: true, write: false }).outputFiles[0]?.text ?? "";
  assert.doesNotMatch(bundle(`export { Client } from "./gamewire"; export { protocol } from "./worlds";`), /TableReplica|table\$|readColumns/);
  const simple = bundle(`export { Simple } from "./worlds";`);
  assert.match(simple, /TableReplica/);
  assert.doesNotMatch(simple, /\$Nested|\$Blobs|unpackMap|joinBigInt|Reassembler/);
});
