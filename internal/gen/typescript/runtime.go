package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	client "github.com/gamewire/gamewire/internal/clients/typescript"
	"github.com/gamewire/gamewire/internal/schema"
)

// No spelling of an import suits every tool. tsc wants "./x.js" for x.ts, unless it is given
// a flag, while Node, Deno and Next.js take that name literally. So each file that we write
// needs a second one, which [Forwarder] returns. To spare users dozens of such pairs, the
// runtime's modules are joined into one file.

// RuntimeFile is the name of the runtime, which must lie beside generated code.
const RuntimeFile = "gamewire.ts"

// The parts of the runtime. Each is a folder of its source, whose index.ts lists its exports.
const (
	codecsPart     = "codecs"
	snapshotsPart  = "snapshots"
	connectionPart = "connection"
)

const runtimeIntroduction = `//
// This is gamewire's runtime, with the parts that the generated files in this folder need.
// A part stays once it has been added. To drop one, delete this file and generate them all again.
`

var (
	// partsLine matches the line in which a joined runtime lists its parts.
	partsLine = regexp.MustCompile(`(?m)^// Parts: (.*)`)
	// moduleImport matches an import of one of the runtime's modules by another.
	moduleImport = regexp.MustCompile(`(?m)^import [^;]*"(\.[^"]+)";\n+`)
	// exportKeyword matches the word by which a module offers a declaration to the others.
	exportKeyword = regexp.MustCompile(`(?m)^export `)
	// exportSource matches the part of an export in an index.ts that names a module.
	exportSource = regexp.MustCompile(` from "(\.[^"]+)"`)
)

// Runtime returns the source of [RuntimeFile], with the parts that p needs. Other protocols
// may share the folder, so it also keeps the parts of existing, the file that it replaces.
func Runtime(p *schema.Protocol, existing []byte) []byte {
	parts := chooseParts(p, existing)
	var exports strings.Builder
	modules := joiner{added: map[string]bool{}}
	for _, part := range parts {
		index := readModule(path.Join(part, "index.ts"))
		exports.WriteString("\n" + exportSource.ReplaceAllString(index, ""))
		for _, exported := range exportSource.FindAllStringSubmatch(index, -1) {
			modules.add(path.Join(part, exported[1]))
		}
	}
	list := "// Parts: " + strings.Join(parts, " ") + "\n"
	return []byte(header + runtimeIntroduction + list + exports.String() + modules.String())
}

func chooseParts(p *schema.Protocol, existing []byte) []string {
	var kept []string
	if line := partsLine.FindSubmatch(existing); line != nil {
		kept = strings.Fields(string(line[1]))
	}
	isSnapshot := func(m *schema.Message) bool { return m.Role == schema.RoleSnapshot }
	parts := []string{codecsPart}
	if slices.Contains(kept, snapshotsPart) || slices.ContainsFunc(p.Messages, isSnapshot) {
		parts = append(parts, snapshotsPart)
	}
	if slices.Contains(kept, connectionPart) || slices.ContainsFunc(p.Messages, (*schema.Message).Routed) {
		parts = append(parts, connectionPart)
	}
	return parts
}

// joiner gathers modules as one, with no imports or exports.
type joiner struct {
	strings.Builder
	added map[string]bool
}

// add appends a module, after those that it imports.
func (j *joiner) add(name string) {
	if j.added[name] {
		return
	}
	j.added[name] = true
	text := exportKeyword.ReplaceAllString(readModule(name), "")
	for _, imported := range moduleImport.FindAllStringSubmatch(text, -1) {
		j.add(path.Join(path.Dir(name), imported[1]))
	}
	j.WriteString("\n" + moduleImport.ReplaceAllString(text, ""))
}

// readModule returns one of the runtime's files, whatever line ends git gave it.
func readModule(name string) string {
	source, err := client.Source.ReadFile(path.Join("src", name))
	if err != nil {
		panic(err) // the runtime imports a file that it does not have
	}
	return strings.ReplaceAll(string(source), "\r\n", "\n")
}

// Forwarder returns the source of x.js, which passes imports on to the file with the name x.ts.
func Forwarder(name string) []byte {
	var out printer
	out.WriteString(header)
	out.line("\n// Some tools take an import of this file to mean the .ts file. The others are sent there from here.")
	out.line("export * from %q;", "./"+name)
	return []byte(out.String())
}
