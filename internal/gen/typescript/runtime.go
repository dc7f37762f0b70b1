package typescript

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// Generated code imports the runtime as importedFile. Compilers and bundlers take
// that to mean runtimeFile, and tsc can emit no other spelling without a flag. Node's
// type stripping takes it literally, so a file of that name passes the import on.
const (
	runtimeFile  = "gamewire.ts"
	importedFile = "gamewire.js"
)

//go:embed runtime/*.ts
var runtimeSource embed.FS

// runtimeImport matches an import of one of the runtime's files by another.
var runtimeImport = regexp.MustCompile(`(?m)^import [^;]*"\./(\w+\.ts)";\n+`)

// Runtime returns the files that lie beside generated code, by name. They are the
// same for every protocol.
func Runtime() map[string][]byte {
	joined := []byte(header + `
// gamewire's runtime, shared by the generated files in this folder. Programs use Client,
// PeerError, WireError and the types in their signatures. The rest is for generated code.
`)
	// The files become one module, in which each must follow those that it imports.
	added := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if added[name] {
			return
		}
		added[name] = true
		source, err := runtimeSource.ReadFile(name)
		if err != nil {
			panic(err) // the runtime imports a file that it does not have
		}
		text := strings.ReplaceAll(string(source), "\r\n", "\n")
		for _, imported := range runtimeImport.FindAllStringSubmatch(text, -1) {
			add(path.Join("runtime", imported[1]))
		}
		joined = append(joined, "\n"+runtimeImport.ReplaceAllString(text, "")...)
	}
	names, _ := fs.Glob(runtimeSource, "runtime/*.ts") // the pattern is valid
	for _, name := range names {
		add(name)
	}
	return map[string][]byte{
		runtimeFile: joined,
		importedFile: []byte(header + `
// Only Node's type stripping reads this file. Other tools go straight to the .ts file.
export * from "./` + runtimeFile + "\";\n"),
	}
}
