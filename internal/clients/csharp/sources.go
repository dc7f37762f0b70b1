// Package csharp holds the source of the C# runtime, for wiregen to write out. The rest
// of this directory is an ordinary .NET project: see README.md.
package csharp

import "embed"

// Sources has a directory under src for each part of the runtime.
//
//go:embed src/Codecs/*.cs src/Snapshots/*.cs src/Connection/*.cs
var Sources embed.FS
