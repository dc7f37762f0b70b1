package csharp

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/gen/load"
	"github.com/gamewire/gamewire/internal/schema"
)

// project is a directory with a Go module, m, and the C# generated from its packages.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{t, t.TempDir()}
	p.write("go.mod", "module m\ngo 1.25\n")
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p project) write(name, text string) {
	path := filepath.Join(p.dir, name)
	wiretest.NoError(p, os.MkdirAll(filepath.Dir(path), 0o777))
	wiretest.NoError(p, os.WriteFile(path, []byte(text), 0o666))
}

func (p project) read(name string) string {
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	wiretest.NoError(p, err)
	return string(text)
}

func loadProtocol(t *testing.T, dir string) *schema.Protocol {
	source, err := load.Open(dir, "", "")
	wiretest.NoError(t, err)
	protocol, err := source.Protocol(load.Request{})
	wiretest.NoError(t, err)
	return protocol
}

// generate writes a package's C# in the namespace Game, and returns the files that it wrote.
func (p project) generate(pkg, name string) ([]string, error) {
	return p.save(loadProtocol(p.T, filepath.Join(p.dir, pkg)), Options{Path: name, Namespace: "Game", ImportPath: "m/" + pkg})
}

func (p project) save(protocol *schema.Protocol, o Options) (names []string, err error) {
	o.Path, o.Header = filepath.Join(p.dir, o.Path), gen.Marker
	files, err := Files(protocol, o)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		name := filepath.ToSlash(strings.TrimPrefix(path, p.dir+string(filepath.Separator)))
		p.write(name, string(files[path]))
		names = append(names, name)
	}
	return names, err
}

func (p project) mustGenerate(pkg, name string) []string {
	p.Helper()
	names, err := p.generate(pkg, name)
	wiretest.NoError(p, err)
	return names
}

// declares reports whether a file's copy of that type is the one that is compiled.
func (p project) declares(name, typ string) bool {
	return regexp.MustCompile(`#region [a-z ]+: ` + typ + ` `).MatchString(p.read(name))
}

// sharing has two protocols that use one package's types.
func sharing(t *testing.T) project {
	return newProject(t, map[string]string{
		"geo/geo.go": `package geo
			type Vec struct{ X, Y float32 }
			type Side uint8
			const Left Side = 1
			//wire:union 1=Dot
			type Shape interface{ shape() }
			type Dot struct{ At Vec; Style struct{ Bold bool } }
			func (Dot) shape() {}`,
		"a/p.go":           "package p\nimport \"m/geo\"\n//wire:message 1 1\ntype Move struct{ To geo.Vec; Side geo.Side; Shape geo.Shape }",
		"b/p.go":           "package p\nimport \"m/geo\"\n//wire:message 1 2\ntype Path struct{ All []geo.Vec; Side geo.Side; Shape geo.Shape }",
		"Assets/Player.cs": "// not generated",
	})
}

func TestAProjectGetsOneRuntime(t *testing.T) {
	for _, marker := range []string{"Assets/x", "client/Game.csproj", "client/project.godot"} {
		p, root := sharing(t), filepath.Dir(marker)
		p.write(marker, "")
		p.write(root+"/obj/"+RuntimeFile, gen.Marker)
		wiretest.Equal(t, []string{root + "/a/A.cs", root + "/a/" + RuntimeFile}, p.mustGenerate("a", root+"/a/A.cs"))
		wiretest.Equal(t, []string{root + "/a/" + RuntimeFile, root + "/b/B.cs"}, p.mustGenerate("b", root+"/b/B.cs"))
	}
	p := sharing(t)
	p.mustGenerate("a", "one/A.cs")
	wiretest.Equal(t, []string{"two/B.cs", "two/" + RuntimeFile}, p.mustGenerate("b", "two/B.cs"))
}

func TestSharedTypesAreDeclaredOnceInAnyOrder(t *testing.T) {
	forward, backward := sharing(t), sharing(t)
	forward.mustGenerate("a", "Assets/A.cs")
	forward.mustGenerate("b", "Assets/B.cs")
	backward.mustGenerate("b", "Assets/B.cs")
	backward.write("Assets/B.cs", "\ufeff"+strings.ReplaceAll(backward.read("Assets/B.cs"), "\n", "\r\n"))
	backward.mustGenerate("a", "Assets/A.cs")
	for _, p := range []project{forward, backward} {
		for _, typ := range []string{"Vec", "Side", "Shape", "Dot", "DotStyle"} {
			wiretest.Equal(t, []bool{true, false}, []bool{p.declares("Assets/A.cs", typ), p.declares("Assets/B.cs", typ)})
		}
	}

	// When the first file stops using a type, the second takes it over in the same run.
	forward.write("a/p.go", "package p\n//wire:message 1 1\ntype Move struct{}")
	forward.mustGenerate("a", "Assets/A.cs")
	wiretest.Equal(t, true, forward.declares("Assets/B.cs", "Vec"))
}

func TestAStructThatAnotherFileNeedsAsAClass(t *testing.T) {
	p := sharing(t)
	p.write("geo/geo.go", strings.Replace(p.read("geo/geo.go"), "type Vec", "\n//wire:message 2 1\ntype Vec", 1))
	p.mustGenerate("a", "Assets/A.cs")
	p.mustGenerate("geo", "Assets/Geo.cs")
	wiretest.Equal(t, true, strings.Contains(p.read("Assets/A.cs"), "#error Vec has become a message"))
	p.mustGenerate("a", "Assets/A.cs")
	wiretest.Equal(t, false, strings.Contains(p.read("Assets/A.cs"), "#error"))
}

func TestRefusals(t *testing.T) {
	p := sharing(t)
	p.write("c/p.go", "package p\n//wire:message 1 3\ntype Vec struct{ N int8 }")
	p.mustGenerate("a", "Assets/A.cs")
	_, clash := p.generate("c", "Assets/C.cs")

	protocol := loadProtocol(t, filepath.Join(p.dir, "c"))
	with := func(o Options) error {
		_, err := p.save(protocol, o)
		return err
	}
	refusals := map[string]error{
		"Vec is m/geo.Vec in the first but m/c.Vec in the second": clash,
		"is no C# namespace":     with(Options{Path: "C.cs", Namespace: "a b"}),
		"is the runtime's;":      with(Options{Path: "C.cs", Namespace: "Wire"}),
		"belongs to the runtime": with(Options{Path: "gamewire.cs"}),
	}
	field := protocol.Structs[0].Fields[0]
	protocol.Structs[0].Pieces[0].Run = false
	for _, unknown := range []schema.Type{
		{Kind: "decimal"}, {Kind: schema.KindInt32, Encoding: "gray"}, {Kind: schema.KindString, Count: "len24"},
	} {
		field.Type = &unknown
		refusals["does not know the type "+unknown.String()] = with(Options{Path: "C.cs"})
	}
	for want, err := range refusals {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestClashWithAGeneratedClassNamesBothSides(t *testing.T) {
	p := sharing(t)
	p.write("c/p.go", "package p\n//wire:message 1 3\ntype Protocol struct{ N int8 }")
	p.mustGenerate("a", "Assets/A.cs")
	const want = "Protocol is a class that wiregen adds in the first but m/c.Protocol in the second"
	if _, err := p.generate("c", "Assets/C.cs"); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got %v", want, err)
	}
}

func TestDocCommentsStayComments(t *testing.T) {
	var p printer
	p.doc("a < b\u2028class Evil {}\x01")
	wiretest.Equal(t, "/// <summary>\n/// a &lt; b\n/// class Evil {}\n/// </summary>\n", p.String())
}

// Each struct holds two of the last, so writing them out in place would double the code.
func TestOutputGrowsInLineWithTheSchema(t *testing.T) {
	size := func(depth int) int {
		source := "package p\ntype T0 struct{ X int8 }\n"
		for i := range depth {
			source += fmt.Sprintf("type T%d struct{ A, B T%d }\n", i+1, i)
		}
		p := newProject(t, map[string]string{"p/p.go": source + fmt.Sprintf("//wire:message 1 1\ntype M struct{ Top T%d }", depth)})
		p.mustGenerate("p", "M.cs")
		return len(p.read("M.cs"))
	}
	if small, large := size(8), size(16); large > 2*small {
		t.Errorf("8 structs take %d bytes, and 16 take %d", small, large)
	}
}
