package main

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/wiretest"
)

// refused checks that a run says every part and changes no file.
func refused(t *testing.T, source files, args string, parts ...string) {
	t.Helper()
	dir := source.write(t)
	before := readFiles(t, dir)
	said, status := wiregen(dir, args)
	contains(t, said, parts...)
	wiretest.Equal(t, 1, status)
	wiretest.Equal(t, before, readFiles(t, dir))
}

func withField(field string) string {
	return "package p\ntype M struct {\n\tFirst uint8 'wire:\"ext=7\"'\n\t" + field + "\n}\n" +
		"type Count int\ntype Nest []Nest\ntype Grown struct{ X uint8 'wire:\"ext=1\"' }\ntype Big [1<<30]byte\n"
}

func TestRefusedFields(t *testing.T) {
	for field, mend := range map[string]string{
		`F int`:                              "int has no fixed size; use a sized integer such as int32",
		`F []uint`:                           "uint has no fixed size",
		`F [2]uintptr`:                       "uintptr has no fixed size",
		`F Count`:                            "int has no fixed size",
		`F *int 'wire:"ext=1"'`:              "int has no fixed size",
		`F map[string]uint8`:                 "use a slice of structs",
		`F *uint8`:                           `tag the field wire:"ext=N"`,
		`F **uint8 'wire:"ext=1"'`:           "a pointer is only",
		`F any`:                              `has no wire form; use another type or tag the field wire:"-"`,
		`F complex64`:                        "complex64 has no wire form",
		`F func()`:                           "no wire form",
		`F []M`:                              "M is recursive",
		`F Nest`:                             "Nest is recursive",
		`F []struct{}`:                       "its elements take no bytes",
		`F [][0]string`:                      "its elements take no bytes",
		`F Grown`:                            "Grown has the extension X",
		`F []Grown`:                          "move it to the outer struct",
		`F uint8 'wire:"ext=7"'`:             "extension ID 7 is taken by First",
		`F []uint16 'wire:"ext=1"'`:          "give each part an ID",
		`F struct{ A bool } 'wire:"ext=1"'`:  "give each part an ID",
		`F [0]byte 'wire:"ext=1"'`:           "give each part an ID",
		`F uint8 'wire:"ext=256"'`:           "needs an ID from 0 to 255",
		`F uint8 'wire:"ext"'`:               "needs an ID",
		`F string 'wire:"fixed=0"'`:          "needs a size",
		`F string 'wire:"fixed=2147483648"'`: "needs a size",
		`F []byte 'wire:"fixed=20"'`:         "use an array such as [20]byte",
		`F [2]string 'wire:"len8"'`:          "len8 is for a string or a slice",
		`F string 'wire:"len64"'`:            `unknown wire option "len64"; use len8`,
		`F string 'wire:""'`:                 "unknown wire option",
		`F string 'wire:"ext=1,fixed=20"'`:   "one wire option",
		`F string 'wire:len8'`:               "looks misspelt",
		`F string 'wire: "len8"'`:            "looks misspelt",
		`F string 'wire="len8"'`:             "looks misspelt",
		`F string 'Wire:"-"'`:                "looks misspelt",
		`F string 'wier:"-"'`:                "looks misspelt",
		`F string 'wrie:"len8"'`:             "looks misspelt",
		`F string 'net:"fixed=8"'`:           "looks misspelt",
		`F string 'len8'`:                    "looks misspelt",
		`F string 'ext=1'`:                   "looks misspelt",
		`F string 'json:"f",wire:"len8"'`:    "looks misspelt",
		`F string 'wire:"len8" wire:"-"'`:    "looks misspelt",
		`_ [3]byte`:                          "name it to send it as padding",
		`F Absent`:                           "mend that first (p.go:4: undefined: Absent)",
		`F [absent]byte`:                     "mend that first (p.go:4: undefined",
		`F [2]Big`:                           "2 GiB",
		`F [1<<31 - 1]struct{}`:              "2 GiB",
		`F [1<<62][4]struct{ A bool }`:       "2 GiB",
		`E, F Big`:                           "2 GiB",
		`F string 'wire:"fixed=2147483647"'`: "2 GiB",
		`MarshalBinary bool`:                 "wiregen writes a method of this name",
	} {
		t.Run(field, func(t *testing.T) {
			refused(t, files{"p.go": withField(field)}, "-type M -cs M.cs", "p.go:4: M.", mend)
		})
	}
}

func TestAcceptedFields(t *testing.T) {
	for _, field := range []string{
		`F string 'json:"wire" yaml:"len8" write:"yes" win:"1"'`,
		`F string 'json:"len8" db:"len16"'`,
		`F string 'doc:"the wire name" wire:"len8"'`,
		`F string 'other:"len16" wire:"len8"'`,
		`F map[int]Absent 'wire:"-"'`,
		`_ struct{} 'wire:"-"'`,
		`F [1<<31 - 2]byte`,
		`F [1<<31 - 2]struct{}`,
	} {
		t.Run(field, func(t *testing.T) { mustGenerate(t, files{"p.go": withField(field)}.write(t), "-type M") })
	}
}

func TestRefusedTypes(t *testing.T) {
	const source = `package p
type M struct{ Inner []Inner }
type Inner struct{ N int }
type List []uint8
type Alias = Good
type Generic[T any] struct{ F T }
type Good struct{}
type Own struct{}
func (*Own) UnmarshalBinary([]byte) error { return nil }
type Endless struct{ F Chain[bool] }
type Chain[T any] struct{ Next []Chain[[]T] }
type Loop struct{ Self Loop }
`
	for types, want := range map[string]string{
		"Good,M":    "p.go:3: Inner.N: int has no fixed size",
		"List":      "p.go:4: List: a message must be a struct",
		"Alias":     "p.go:5: Alias: a message must be a struct",
		"Generic":   "p.go:6: Generic: a message must be a struct",
		"Own":       "p.go:9: Own.UnmarshalBinary: wiregen writes a method",
		"Endless":   "p.go:11: Chain.Next: Chain is recursive",
		"Loop":      "p.go:12: Loop: its type does not compile; mend that first (p.go:12: invalid recursive type",
		"Nope":      `p.go:1: package p has no type "Nope"`,
		"Good,Good": "p.go:1: -type has Good twice",
	} {
		t.Run(types, func(t *testing.T) { refused(t, files{"p.go": source}, "-cs M.cs -type "+types, want) })
	}
}

func TestRefusedPackages(t *testing.T) {
	const good, line = "package p\ntype M struct{ F [N]byte }\ntype O struct{}\nconst N = 1\n", "//go:generate go run x/wiregen "
	for want, source := range map[string]files{
		"p.go:1: no Go source here":                    {"notes.txt": ""},
		"q.go:2:6: expected":                           {"p.go": good, "q.go": "package p\ntype {"},
		"m_wire.go:1: wiregen did not write this file": {"p.go": good, "m_wire.go": "package p\nvar mine int"},
		"M.cs:1: wiregen did not write this file":      {"p.go": good, "M.cs": "class Mine {}"},
		"M.cs":                             {"p.go": good, "M.cs/a folder": ""},
		"q.go:2: len: this hides Go's own": {"p.go": good, "q.go": "package p\nfunc len() {}"},
		"p.go:5 and p.go:6 would both write M.cs":                                             {"p.go": good + line + "-type M -cs M.cs\n" + line + "-cs=./M.cs -type O"},
		"p.go:5 and p.go:6 would both write m_wire.go":                                        {"p.go": good + line + "-type M\n" + line + "-type=m,O"},
		"p.go:5 and p.go:6 would both write the methods of M":                                 {"p.go": good + line + "-type M\n" + line + `-type "O, M"` + "\n" + line + "-typo"},
		"(p.go:2: undefined: Absent)":                                                         {"p.go": "package p\ntype M struct{ F Absent }", "a.go": "package p\ntype A Unrelated"},
		"M is declared at both a.go:2 and b.go:2":                                             {"a.go": "package p\ntype M struct{}", "b.go": "package p\ntype M struct{}"},
		"N is declared at both n_js.go:2 and n_linux.go:2":                                    {"p.go": "package p\ntype M struct{ F [N]byte }", "n_js.go": "package p\nconst N = 1", "n_linux.go": "package p\nconst N = 2"},
		"p.go:2: M.F: its type does not compile; mend that first (q.go:2: undefined: Absent)": {"p.go": "package p\ntype M struct{ F Q }", "q.go": "package p\ntype Q Absent"},
	} {
		t.Run(want, func(t *testing.T) { refused(t, source, "-type M -cs M.cs", want) })
	}
	refused(t, files{"p.go": good}, "-type M -cs p.go", "p.go:1: -cs takes a file's name")
	refused(t, files{"p.go": good}, "-type M -cs M.cs -namespace a-b", `p.go:1: "a-b" is no C# namespace`)
	refused(t, files{"p.go": good}, "-type M -cs p.go/M.cs", "p.go")
}

func TestRefusedImports(t *testing.T) {
	source := files{
		"go.mod": "module example.com/p\n",
		"p.go": `package p
import ("example.com/p/q"; "example.com/p/absent"; "unsafe")
type Hidden struct{ F q.Hidden }
type Lost struct{ F absent.T }
type Raw struct{ F unsafe.Pointer }`,
		"q/q.go": "package q\nimport _ \"example.com/p/r\"\ntype Hidden struct{ wall uint64 }",
		"r/r.go": "package r\nimport _ \"example.com/p/q\"",
	}
	refused(t, source, "-type Hidden", "p.go:3: Hidden.F: q.Hidden.wall: it is unexported, so its data would be lost")
	refused(t, source, "-type Lost", "p.go:4: Lost.F: its type does not compile", "could not import example.com/p/absent")
	refused(t, source, "-type Raw", "p.go:5: Raw.F: unsafe.Pointer has no wire form")
	refused(t, files{
		"go.mod": source["go.mod"],
		"p.go":   "package p\nimport \"example.com/p/q\"\ntype M struct{ F q.Broken }",
		"q/q.go": "package q\ntype Broken struct{ F Absent }",
	}, "-type M", "p.go:3: M.F: q.Broken.F: its type does not compile\n")
	source["go.mod"] = "nonsense"
	refused(t, source, "-type Hidden", "go list", "go.mod")
}

func TestUsage(t *testing.T) {
	for args, want := range map[string]int{"": 2, "-type A, B": 2, "-type ,": 2, "-typo A": 2, "-h": 0} {
		said, status := wiregen(t.TempDir(), args)
		contains(t, said, "-type")
		wiretest.Equal(t, want, status)
	}
	var said strings.Builder
	wiretest.Equal(t, 1, command(job{dir: "absent"}, []string{"-type", "A"}, &said))
	wiretest.Equal(t, 2, command(job{}, nil, &said))
	contains(t, said.String(), "absent", "wiregen: write -type")
}
