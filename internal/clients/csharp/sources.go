// Package csharp holds the source of the C# runtime, for wiregen to write out. The rest
// of this directory is an ordinary .NET project: see README.md.
package csharp

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed src/Codecs/*.cs src/Connection/*.cs src/Snapshots/*.cs
var sources embed.FS

// Jslib is the JavaScript half of the connection in Unity's WebGL builds.
//
//go:embed src/Connection/Gamewire.jslib
var Jslib string

// A Part is a directory under src. Users get it as one file.
type Part struct {
	File string // the name of that file
	dir  string
}

// The parts of the runtime. Each needs those before it.
var (
	Codecs     = Part{"Gamewire.cs", "Codecs"}
	Connection = Part{"Gamewire.Connection.cs", "Connection"}
	Snapshots  = Part{"Gamewire.Snapshots.cs", "Snapshots"}
)

// Source returns the part's files, joined.
func (p Part) Source() string {
	var text strings.Builder
	// Embedded files can always be listed and read.
	names, _ := fs.Glob(sources, "src/"+p.dir+"/*.cs")
	for _, name := range names {
		source, _ := sources.ReadFile(name)
		text.WriteString("\n")
		text.Write(source)
	}
	// A checkout on Windows may have changed the line ends.
	return strings.ReplaceAll(text.String(), "\r", "")
}
