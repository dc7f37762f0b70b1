// Package typescript holds the source of the TypeScript runtime, for wiregen to write
// beside generated code. The rest of this folder is an npm project: see README.md.
package typescript

import "embed"

// Source has the runtime's modules, in the folder src.
//
//go:embed src
var Source embed.FS
