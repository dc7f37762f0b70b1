// The client for Node, Deno and Bun, which run it from its source. Its argument is the server's origin.

import { argv } from "node:process";
import { playAndReport } from "./play.ts";

await playAndReport(argv[2] ?? "");
