// Has wiregen write the code that the tests and benchmarks import. That code includes a copy
// of the runtime, so `npm test` runs this first.

import { execFileSync } from "node:child_process";
import { join } from "node:path";

const root = join(import.meta.dirname, "../../../..");

function go(folder: string, ...args: string[]): void {
  execFileSync("go", args, { cwd: join(root, folder), stdio: "inherit" });
}

go(".", "generate", "./stream/peer/internal/...", "./internal/dev/traces");
go("internal/dev/bench", "generate", "./entity", "./rpg/...");
for (const protocol of ["shapes", "worlds"]) {
  const output = join(import.meta.dirname, "generated", `${protocol}.ts`);
  go(`internal/dev/conformance/${protocol}`, "run", "github.com/gamewire/gamewire/message/wiregen", "-ts", output);
}
