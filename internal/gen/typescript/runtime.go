package typescript

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	client "github.com/gamewire/gamewire/internal/clients/typescript"
)

// Generated code imports the runtime as importedFile. Compilers and bundlers take
// that to mean runtimeFile, and tsc can emit no other spelling without a flag. Node's
// type stripping takes it literally, so a file of that name passes the import on.
const (
	runtimeFile  = "gamewire.ts"
	importedFile = "gamewire.js"
)

// exportsFile lists what the joined runtime exports.
const exportsFile = "src/exports.ts"

var (
	// runtimeImport matches an import of one of the runtime's files by another.
	runtimeImport = regexp.MustCompile(`(?m)^import [^;]*"\./(\w+\.ts)";\n+`)
	// exportKeyword matches the word by which a file offers a declaration to the others.
	exportKeyword = regexp.MustCompile(`(?m)^export `)
	// exportSource matches the part of an export in exportsFile that names a file.
	exportSource = regexp.MustCompile(` from "\./\w+\.ts"`)
)

// readRuntime returns one of the runtime's files, whatever line ends git gave it.
func readRuntime(name string) string {
	source, err := client.Source.ReadFile(name)
	if err != nil {
		panic(err) // the runtime imports a file that it does not have
	}
	return strings.ReplaceAll(string(source), "\r\n", "\n")
}

// Runtime returns the files that lie beside generated code, by name. They are the
// same for every protocol.
func Runtime() map[string][]byte {
	// The files become one module. It starts with the list of its exports, and has no
	// others. After that, each file must follow those that it imports.
	joined := []byte(header + "\n" + exportSource.ReplaceAllString(readRuntime(exportsFile), ""))
	added := map[string]bool{exportsFile: true}
	var add func(name string)
	add = func(name string) {
		if added[name] {
			return
		}
		added[name] = true
		text := exportKeyword.ReplaceAllString(readRuntime(name), "")
		for _, imported := range runtimeImport.FindAllStringSubmatch(text, -1) {
			add(path.Join("src", imported[1]))
		}
		joined = append(joined, "\n"+runtimeImport.ReplaceAllString(text, "")...)
	}
	names, _ := fs.Glob(client.Source, "src/*.ts") // the pattern is valid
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
