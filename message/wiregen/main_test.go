package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/wiretest"
)

// Package shapes tests what the committed files do. This shows that they are
// what the generator writes today.
func TestShapesAreFresh(t *testing.T) {
	committed := readFiles(t, "internal/shapes")
	dir := files{"go.mod": "module " + messagePath + "/wiregen/internal/shapes\ngo 1.25\n"}.write(t)
	wiretest.NoError(t, os.CopyFS(filepath.Join(dir, "other"), os.DirFS("internal/shapes/other")))
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "shapes.go"), []byte(committed["shapes.go"]), 0o666))
	for line := range strings.Lines(committed["shapes.go"]) {
		if _, args, ok := strings.Cut(line, "/wiregen "); ok {
			var said strings.Builder
			if command(job{dir: dir}, strings.Fields(args), &said) != 0 {
				t.Fatal(said.String())
			}
		}
	}
	fresh := readFiles(t, dir)
	for _, name := range []string{"numbers_wire.go", "extended_wire.go", "csharp/Shapes.cs", "csharp/More.cs"} {
		wiretest.Equal(t, strings.ReplaceAll(committed[name], "\r", ""), fresh[name])
	}
}

const simple = "package p\n\ntype M struct {\n\tName string 'wire:\"len8\"'\n\tID   uint32\n}\n"

func outputs(t *testing.T, source files) [2]string {
	dir := source.write(t)
	mustGenerate(t, dir, "-type M -cs "+filepath.Join("out", "M.cs"))
	all := readFiles(t, dir)
	return [2]string{all["m_wire.go"], all["out/M.cs"]}
}

func TestSurroundingsChangeNothing(t *testing.T) {
	want := outputs(t, files{"p.go": simple})
	contains(t, want[1], "namespace PM\n")
	for name, others := range map[string]files{
		"CRLF and BOM":      {"p.go": "\ufeff" + strings.ReplaceAll(simple, "\n", "\r\n")},
		"stale output":      {"m_wire.go": strings.ReplaceAll(want[0], "v.ID", "v.Gone"), "out/M.cs": want[1][:100]},
		"cut output":        {"m_wire.go": want[0][:len(want[0])/2], "out/M.cs": "\n"},
		"conflicted output": {"m_wire.go": "<<<<<<< HEAD\n" + want[0]},
		"emptied output":    {"m_wire.go": "package p\n", "other_wire.go": ""},
		"callers":           {"q.go": "package p\nvar b, _ = M{}.MarshalBinary()\nvar _ interface{ UnmarshalBinary([]byte) error } = &M{}\nfunc init() {}"},
		"unused faults":     {"q.go": "package p\ntype Q Absent\nfunc f() { absent() }", "q_test.go": "package p\nfunc {"},
		"ignored files":     {"gen.go": "//go:build ignore\n\npackage p\nvar wire int\nfunc {", "_old.go": "{", ".#p.go": "{", "dir.go/x": ""},
		"other packages":    {"a.go": "package main\nvar wire int", "p_test.go": "package p_test\nvar message int"},
		"a twin elsewhere":  {"a_js.go": "package p\ntype M struct{ Other bool }"},
		"the locals' names": {"q.go": "package p\nvar v, r, b, i, e, dst, data, size, err, ext, copy, clear, new, min, binary, math int"},
	} {
		t.Run(name, func(t *testing.T) {
			if others["p.go"] == "" {
				others["p.go"] = simple
			}
			wiretest.Equal(t, want, outputs(t, others))
		})
	}
}

func TestFieldsOfNoBytesChangeNoGo(t *testing.T) {
	const source = "package p\ntype M struct{ A bool; F [9]struct{ B bool; %s } }"
	wiretest.Equal(t, outputs(t, files{"p.go": fmt.Sprintf(source, "")})[0], outputs(t, files{"p.go": fmt.Sprintf(source, "Z [0]string")})[0])
}

func TestImportsGiveWayToTestsAndOtherBuilds(t *testing.T) {
	got := outputs(t, files{"p.go": simple, "p_test.go": "package p\nvar wire, wirepkg int", "p_plan9.go": "package p\nfunc message() {}"})
	contains(t, got[0], `wirepkgpkg "`, `messagepkg "`, "messagepkg.NewReader")
}

func TestBuildConstraintsCarryOver(t *testing.T) {
	got := outputs(t, files{
		"p.go":             "// Licence.\n\n//go:build server || tools\n\npackage p\ntype M struct{ A A; B B; C C }",
		"a_linux_arm64.go": "package p\ntype A bool",
		"b_wire_linux.go":  "//go:build server || tools\n\npackage p\ntype B bool",
		"windows.go":       "package p\n//go:build late\ntype C bool",
		"unused_js.go":     "package p\ntype D bool",
	})
	contains(t, got[0], "\n//go:build linux && arm64 && (server || tools)\n\npackage p")
}

func TestNames(t *testing.T) {
	dir := files{"p.go": "package p\ntype _Odd struct{ A, B struct{ X bool }; C _OddA }\ntype _OddA struct{ __arglist bool }"}.write(t)
	mustGenerate(t, dir, "-type _Odd -namespace Game.event -cs "+filepath.Join(dir, "a.cs"))
	mustGenerate(t, dir, "-type _Odd -cs net-code.g.cs")
	all := readFiles(t, dir)
	contains(t, all["odd_wire.go"], "func (v _Odd) AppendBinary")
	contains(t, all["a.cs"], "namespace Game.@event\n", "public _OddA A =", "public _OddA B =", "public _OddA_ C =", "bool @__arglist;")
	contains(t, all["net-code.g.cs"], "namespace PNetcodeg\n")
}

func TestOrphanedOutputsAreEmptied(t *testing.T) {
	const types = "package p\ntype A struct{}\ntype B struct{}\ntype C struct{}\ntype D struct{}\ntype E struct{}\n"
	dir := files{"p.go": types + "type Renamed struct{}", "mine_wire.go": "package p"}.write(t)
	for _, list := range []string{"A,B", "C,D", "E", "Renamed"} {
		mustGenerate(t, dir, "-type "+list)
	}
	// C's own line will take D out of its file, and E was generated by hand.
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte(types+"//go:generate go tool wiregen -type C\r\n"), 0o666))
	mustGenerate(t, dir, "-type B,A,D")
	methods := map[string]int{}
	for name, text := range readFiles(t, dir) {
		methods[name] = strings.Count(text, ") AppendBinary(")
	}
	wiretest.Equal(t, map[string]int{"a_wire.go": 0, "b_wire.go": 3, "c_wire.go": 2, "e_wire.go": 1, "renamed_wire.go": 0, "mine_wire.go": 0, "p.go": 0}, methods)
}

func TestFreshFilesAreLeftAlone(t *testing.T) {
	dir := files{"p.go": simple}.write(t)
	mustGenerate(t, dir, "-type M")
	path, past := filepath.Join(dir, "m_wire.go"), time.Unix(1e9, 0)
	wiretest.NoError(t, os.Chtimes(path, past, past))
	mustGenerate(t, dir, "-type M")
	info, err := os.Stat(path)
	wiretest.NoError(t, err)
	wiretest.Equal(t, past, info.ModTime())
}

// Neither of the module's packages compiles until it has been generated, and
// the importer comes first.
func TestFromAVendoringModule(t *testing.T) {
	root, err := filepath.Abs("../..")
	wiretest.NoError(t, err)
	const module, generate = "github.com/gamewire/gamewire", "//go:generate go run " + messagePath + "/wiregen "
	dir := files{
		"go.mod": fmt.Sprintf("module game\ngo 1.25\nrequire %s v0.0.0\nreplace %[1]s => %q\ntool %s/wiregen\n", module, root, messagePath),
		"main.go": "package main\nimport \"game/vec\"\n" + generate + "-type Move -cs Move.cs\n" + `
			type Move struct{ To vec.Vec; Note *string 'wire:"ext=1"' }
			func main() {
				b, err := Move{To: vec.Vec{X: 65, Y: 66}}.MarshalBinary()
				println(string(b), err == nil)
			}`,
		"vec/was_wire.go": header(job{types: []string{"Was"}}) + "\npackage vec\nfunc (Was) MarshalBinary() {}",
		"vec/vec.go":      "package vec\n" + generate + "-type Vec\ntype Vec struct{ X, Y byte }\nvar _ = Vec.MarshalBinary",
	}.write(t)
	goCommand(t, dir, "mod", "vendor")
	goCommand(t, dir, "generate", "./...")
	wiretest.Equal(t, "AB true\n", goCommand(t, dir, "run", "."))
	contains(t, readFiles(t, dir)["Move.cs"], "namespace MainMove.Wire")
}
