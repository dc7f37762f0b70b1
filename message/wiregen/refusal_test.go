package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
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
	return "package p\ntype M struct {\n\tFirst uint8 'wire:\"ext=1\"'\n\t" + field + "\n}\n" + `
type Nest []Nest
type Big [1<<30]byte
type Vec struct{ X, Y float32 }
type Open interface{ open() }
//wire:union 1=Vec
type Any interface{}
`
}

func TestRefusedFields(t *testing.T) {
	for field, fix := range map[string]string{
		`F [2]uintptr`:                       "use uint64",
		`F map[float32]uint8`:                "a map's key must be an integer, a string or a byte array, not float32",
		`F map[Vec]uint8`:                    "a slice of structs that hold a key and a value",
		`F **uint8`:                          "drop the *",
		`F *Any`:                             "drop the *",
		`F any`:                              "declare one of your own under //wire:union",
		`F error`:                            "error is an interface whose variants are not known",
		`F Open`:                             "p.Open is an interface whose variants are not known",
		`F complex64`:                        "complex64 has no wire form",
		`F func()`:                           `no wire form; use another type or tag the field wire:"-"`,
		`F map[[0]byte]int`:                  "a map's key must be",
		`F map[[2]int8]int`:                  "a map's key must be",
		`F int 'wire:"body"'`:                "body is for a field that holds a struct",
		`F Any 'wire:"body"'`:                "body is for a field that holds a struct",
		`F Vec 'wire:"body,step=1"'`:         "outside any union, body or extension",
		`_ int 'wire:"was=ID,key"'`:          "a key cannot be retired",
		`_ Absent 'wire:"was=F"'`:            "fix that first",
		`F Nest`:                             "Nest is recursive",
		`F [][0]string`:                      "its elements take no bytes",
		`F uint8 'wire:"ext=1"'`:             "extension ID 1 is taken by M.First (p.go:3); give the one that has not shipped a free ID, such as ext=2",
		`F uint8 'wire:"ext=256"'`:           "needs an ID from 0 to 255",
		`F uint8 'wire:"ext"'`:               "needs an ID",
		`F uint8 'wire:"optional"'`:          "optional is for an extension",
		`F string 'wire:"fixed=0"'`:          "needs a size",
		`F string 'wire:"max=2147483648"'`:   "needs a size",
		`F []byte 'wire:"fixed=20"'`:         "use an array such as [20]byte",
		`F []string 'wire:"cstring"'`:        "cstring is for a string",
		`F [2]string 'wire:"len8"'`:          "len8 is for a string, a slice or a map",
		`F [2]byte 'wire:"len8"'`:            "len8 is for a string, a slice or a map",
		`F int 'wire:"max=9"'`:               "has no length that can vary",
		`F string 'wire:"fixed=9,max=3"'`:    "has no length that can vary",
		`F string 'wire:"len8,max=256"'`:     "len8 cannot count to 256",
		`F string 'wire:"len8,cstring"'`:     "len8 and cstring cannot both apply",
		`F int 'wire:"varint,zigzag"'`:       "varint and zigzag cannot both apply",
		`F uint32 'wire:"zigzag"'`:           "zigzag is for signed integers; use varint",
		`F Vec 'wire:"varint"'`:              "varint changes nothing here: it is for integers",
		`F []int 'wire:"step=0.5"'`:          "step=0.5 changes nothing here: it is for floats",
		`F Any 'wire:"step=1"'`:              "outside any union, body or extension",
		`F string 'wire:"be"'`:               "be changes nothing here: it is for numbers and len16 or len32 counts",
		`F float32 'wire:"step=0"'`:          "needs a number from 1e-20 to 1e20",
		`F float32 'wire:"step=NaN"'`:        "needs a number",
		`F string 'wire:"key"'`:              "a key is an integer",
		`F int 'wire:"key,ext=2"'`:           "a key cannot be an extension",
		`E, F int 'wire:"key"'`:              "E is already the key",
		`E int; F int 'wire:"was=E"'`:        "a swap of the two could not be seen",
		`F int 'wire:"was="'`:                "needs the field's earlier name",
		`F int 'wire:"-,send"'`:              "takes no other option",
		`F string 'wire:"len64"'`:            `unknown wire option "len64"; use len8`,
		`F string 'wire:""'`:                 "unknown wire option",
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
		`passwordHash []byte`:                `add send to its wire tag to send it, or tag it wire:"-"`,
		`done chan bool`:                     `it is unexported, and cannot be sent as it is; tag it wire:"-"`,
		`_ [3]byte`:                          "name it to send it as padding",
		`F Absent`:                           "fix that first (p.go:4: undefined: Absent)",
		`F map[int]Absent`:                   "fix that first (p.go:4: undefined: Absent)",
		`F [absent]byte`:                     "fix that first (p.go:4: undefined",
		`F [2]Big`:                           "2 GiB",
		`F []*[2]Big`:                        "2 GiB",
		`F [1<<31 - 1]struct{}`:              "2 GiB",
		`F [1<<40][4]struct{ A bool }`:       "2 GiB",
		`E, F Big`:                           "2 GiB",
		`F string 'wire:"fixed=2147483647"'`: "2 GiB",
		`MarshalBinary bool`:                 "wiregen writes a method of this name",
	} {
		t.Run(field, func(t *testing.T) {
			refused(t, files{"p.go": withField(field)}, "-type M -cs M.cs", "p.go:4: M.", fix)
		})
	}
}

func TestAcceptedFields(t *testing.T) {
	for _, field := range []string{
		`F string 'json:"wire" yaml:"len8" write:"yes" win:"1"'`,
		`F string 'json:"len8" db:"len16"'`,
		`F string 'doc:"the wire name" wire:"len8"'`,
		`F string 'other:"len16" wire:"len8"'`,
		`F string 'wire:"len16, be"'`,
		`F uint8 'wire:"be"'`,
		`F int 'wire:"was=A,was=B"'`,
		`f int 'wire:"send"'`,
		`F map[int]Absent 'wire:"-"'`,
		`_ struct{} 'wire:"-"'`,
		`F []M`,
		`F map[int]*M`,
		`F []struct{}`,
		`F []M 'wire:"body"'`,
		`_ int 'wire:"was=F"'; F int 'wire:"ext=2"'; _ int 'wire:"ext=3,was=F"'`,
		`F [1<<31 - 2]byte`,
		`F [1<<31 - 2]struct{}`,
	} {
		t.Run(field, func(t *testing.T) { mustGenerate(t, files{"p.go": withField(field)}.write(t), "-type M") })
	}
}

func TestRefusedTypes(t *testing.T) {
	const source = `package p
type M struct{ Inner []Inner }
type Inner struct{ N uintptr }
type List []uint8
type Alias = Good
type Generic[T any] struct{ F T }
type Good struct{}
type Own struct{}
func (*Own) UnmarshalBinary([]byte) error { return nil }
type Endless struct{ F Chain[bool] }
type Chain[T any] struct{ Next []Chain[[]T]; Other []Chain[*T] }
type Loop struct{ Self Loop }
type Base struct{}
type Outer struct{ *Base; Own int }
type Twice struct{ A Grown[int]; B Grown[bool] }
type Grown[T any] struct{ F T 'wire:"ext=1"' }
`
	for types, want := range map[string]string{
		"Good,M":    "p.go:3: Inner.N: uintptr",
		"List":      "p.go:4: List: a message must be a struct",
		"Alias":     "p.go:5: Alias: a message must be a struct",
		"Generic":   "p.go:6: Generic: a message must be a struct",
		"Own":       "p.go:9: Own.UnmarshalBinary: wiregen writes a method",
		"Endless":   ".Next: Chain is recursive",
		"Loop":      "p.go:12: Loop: its type does not compile; fix that first (p.go:12: invalid recursive type",
		"Base":      `p.go:14: Outer: it embeds the message Base, whose methods would leave its other fields out; name the field, as in "Base *Base"`,
		"Twice":     "p.go:16: Twice.B.F: extension ID 1 is taken by Twice.A.F (p.go:16); its type differs between instances",
		"Nope":      `p.go:1: -type: package p has no type "Nope"`,
		"Good,Good": "p.go:1: -type has Good twice",
	} {
		t.Run(types, func(t *testing.T) { refused(t, files{"p.go": source}, "-cs M.cs -type "+types, want) })
	}
	mustGenerate(t, files{"p.go": source}.write(t), "-type Base,Outer")
}

func TestRefusedDirectives(t *testing.T) {
	const others = `
//wire:message 1 1
type Taken struct{}
type Plain struct{}
type Number int
func (Number) is() {}
type Fits struct{}
func (Fits) is() {}
const big, half = 256, 0.5
`
	const message, union = "\ntype M struct{}", "\ntype U interface{ is() }"
	for declaration, want := range map[string]string{
		"//wire:message" + message:                                                  "write //wire:message CLASS FLAG",
		"//wire:message 2 1 Plain" + message:                                        "write //wire:message CLASS FLAG",
		"//wire:call 2 1 Plain Plain" + message:                                     "write //wire:call CLASS FLAG ReplyType",
		"//wire:call Plain" + message:                                               "the route must be",
		"//wire:call 513 Absent" + message:                                          "the reply must be a struct type of this package",
		"//wire:message 65536" + message:                                            "the route must be a number from 0 to 65535",
		"//wire:message 65280" + message:                                            "keeps Class 255",
		"//wire:message 257" + message:                                              "M already has Class 1 and Flag 1",
		"// wire:message 513" + message:                                             "this has no effect",
		"//wire:include" + message:                                                  "above or beside the import",
		"//wire:call 2 1" + message + "\n//wire:message 2 2\ntype NoReply struct{}": "the protocol also has message.NoReply",
		"//wire:message big 1" + message:                                            `the Class must be a number from 0 to 255, or the name of such a constant, and "big" is neither`,
		"//wire:message 2 -1" + message:                                             "the Flag must be",
		"//wire:message 2 half" + message:                                           "the Flag must be",
		"//wire:message absent Plain" + message:                                     "the Flag must be",
		"//wire:snapshot 2 1 unreliable" + message:                                  "only a //wire:message can be unreliable",
		"//wire:call 2 1 Plain unreliable" + message:                                "only a //wire:message can be unreliable",
		"//wire:snapshot 255 1" + message:                                           "keeps Class 255",
		"//wire:message 1 1" + message:                                              "M already has Class 1 and Flag 1",
		"//wire:call 2 1 Absent" + message:                                          "the reply must be a struct type of this package",
		"//wire:call 2 1 Number" + message:                                          "Number: a message must be a struct",
		"//wire:message 2 1\n//wire:message 2 2" + message:                          "a type takes one directive",
		"//wire:message 2 1" + union:                                                "a message must be a struct",
		"// wire:message 2 1" + message:                                             "this has no effect",
		"//wire:mesage 2 1" + message:                                               "this has no effect",
		"//wire:message 2 1\n" + message:                                            "directly above a type",
		"//wire:message 2 1\nfunc f() {}":                                           "directly above a type",
		"//wire:union 1=Fits" + message:                                             "a union is an interface type",
		"//wire:union" + union:                                                      "write //wire:union 1=Weapon",
		"//wire:union 0=Fits" + union:                                               "0 stands for nil",
		"//wire:union Fits" + union:                                                 "write a number from 1 up",
		"//wire:union 1=Absent" + union:                                             "variant 1=Absent: Absent is not a named type",
		"//wire:union 1=List" + union + "\ntype List []int":                         "a variant is a struct",
		"//wire:union 1=Plain" + union:                                              "Plain does not implement U; give it the method is",
		"//wire:union 1=Fits 2=*Fits" + union:                                       "its number or its type comes twice",
	} {
		t.Run(declaration, func(t *testing.T) { refused(t, files{"p.go": "package p\n" + declaration + others}, "", want) })
	}
	refused(t, files{"p.go": "package p\n// wire: message bytes are not described here.\n// wire: call this first\ntype M struct{}"}, "", "p.go:1: package p has no message")
}

// Each line of the source has a fault, and following all the advice ends them.
func TestAllRefusalsComeInOneRun(t *testing.T) {
	lines := [][2]string{
		{"type A struct{ secret string }", `type A struct{ secret string 'wire:"-"' }`},
		{"type B struct{ N int; F chan int }", `type B struct{ N int; F chan int 'wire:"-"' }`},
		{`type C struct{ F int; G bool 'wire:"ext=1"' }`, `type C struct{ F int; G bool 'wire:"ext=2"' }`},
		{`type D struct{ F int; G bool 'wire:"ext=1"' }`, `type D struct{ F int; G bool 'wire:"ext=3"' }`},
		{`type E struct{ F uint 'wire:"zigzag"' }`, `type E struct{ F uint 'wire:"varint"' }`},
		{"type F struct{ F [][0]int }", "type F struct{ F int }"},
		{"type G struct{ M; More int }", "type G struct{ M M; More int }"},
		{`type H struct{ F string 'wire:"len9,max=0"' }`, `type H struct{ F string 'wire:"len8,max=1"' }`},
	}
	var sources [2]string
	for i := range sources {
		sources[i] = "package p\n//wire:message 1 1\ntype M struct{ A A; B []B; C C; D *D; E E; F F; H H; X int 'wire:\"ext=1\"' }\n"
		for _, line := range lines {
			sources[i] += line[i] + "\n"
		}
	}
	said, _ := wiregen(files{"p.go": sources[0]}.write(t), "")
	var places []string
	for line := range strings.Lines(said) {
		places = append(places, strings.Fields(line)[0])
	}
	wiretest.Equal(t, strings.Fields("p.go:4: p.go:5: p.go:6: p.go:7: p.go:8: p.go:9: p.go:10: p.go:11: p.go:11:"), places)
	contains(t, said, "such as ext=2", "such as ext=3")
	mustGenerate(t, files{"p.go": sources[1]}.write(t), "")
}

func TestRefusedRenames(t *testing.T) {
	source := files{"p.go": "package p\n//wire:message 1 1\ntype M struct{ A A }\ntype A struct{}"}
	for rename, want := range map[string]string{
		"A":       "write the type, = and its name in clients",
		"B=C":     "no message uses a struct, union or enum called B",
		"A=M":     "another type is called M",
		"A=B,A=C": "A is already renamed to B",
	} {
		refused(t, source, "-rename "+rename, "p.go:1: -rename", want)
	}
}

func TestRefusedPackages(t *testing.T) {
	const good, line = "package p\ntype M struct{ F [N]byte }\ntype O struct{}\nconst N = 1\n", "//go:generate go run x/wiregen "
	for want, source := range map[string]files{
		"there is no Go source in":                     {"notes.txt": ""},
		"q.go:2:6: expected":                           {"p.go": good, "q.go": "package p\ntype {"},
		"m_wire.go:1: wiregen did not write this file": {"p.go": good, "m_wire.go": "package p\nvar mine int"},
		"wire.json:1: wiregen did not write this file": {"p.go": good, "wire.json": `{"mine": 1}`},
		"M.cs:1: wiregen did not write this file":      {"p.go": good, "M.cs": "class Mine {}"},
		"M.cs":                             {"p.go": good, "M.cs/a folder": ""},
		"q.go:2: len: this hides Go's own": {"p.go": good, "q.go": "package p\nfunc len() {}"},
		"p.go:5 and p.go:6 would both write M.cs":                                            {"p.go": good + line + "-type M -cs M.cs\n" + line + "-cs=./M.cs -type O"},
		"p.go:5 and p.go:6 would both write m_wire.go":                                       {"p.go": good + line + "-type M\n" + line + "-type=m,O"},
		"p.go:5 and p.go:6 would both write the methods of M":                                {"p.go": good + line + "-type M\n" + line + `-type "O, M"` + "\n" + line + "-typo"},
		"(p.go:2: undefined: Absent)":                                                        {"p.go": "package p\ntype M struct{ F Absent }", "a.go": "package p\ntype A Unrelated"},
		"M is declared at both a.go:2 and b.go:2":                                            {"a.go": "package p\ntype M struct{}", "b.go": "package p\ntype M struct{}"},
		"N is declared at both n_js.go:2 and n_linux.go:2":                                   {"p.go": "package p\ntype M struct{ F [N]byte }", "n_js.go": "package p\nconst N = 1", "n_linux.go": "package p\nconst N = 2"},
		"p.go:2: M.F: its type does not compile; fix that first (q.go:2: undefined: Absent)": {"p.go": "package p\ntype M struct{ F Q }", "q.go": "package p\ntype Q Absent"},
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
	refused(t, files{"p.go": "package p\nimport \"syscall\"\ntype M struct{ F syscall.Timeval }"}, "-type M", "p.go:3: M.F: syscall.Timeval differs between systems")
	refused(t, files{"p.go": "package p\nimport \"C\"\ntype M struct{ F C.long }"}, "-type M", "p.go:3: M.F: a C type differs between systems")
	refused(t, files{
		"go.mod":         source["go.mod"],
		"p.go":           "package p\nimport \"example.com/p/q\"\ntype M struct{ F q.Handle }",
		"q/a_linux.go":   "package q\ntype Handle int32",
		"q/a_windows.go": "package q\ntype Handle uint64",
	}, "-type M", "p.go:3: M.F: its type does not compile; fix that first (Handle is declared at both")
	refused(t, files{
		"go.mod": source["go.mod"],
		"p.go":   "package p\nimport \"example.com/p/q\"\ntype M struct{ F q.Broken }",
		"q/q.go": "package q\ntype Broken struct{ F Absent }",
	}, "-type M", "p.go:3: M.F: q.Broken.F: its type does not compile; fix that first (q")
	source["go.mod"] = "nonsense"
	refused(t, source, "-type Hidden", "go list", "go.mod")
}

func TestNestingIsBounded(t *testing.T) {
	source := "package p\ntype T0 struct{ A bool }\n"
	for i := range 100 {
		source += fmt.Sprintf("type T%d struct{ A T%d }\n", i+1, i)
	}
	mustGenerate(t, files{"p.go": source}.write(t), "-type T99")
	refused(t, files{"p.go": source}, "-type T100", "nests over 100 deep")
	refused(t, files{"p.go": source}, "-type T50,T100", "over 100 deep")
}

func TestUsage(t *testing.T) {
	for args, want := range map[string]int{"-against=": 2, "-type A, B": 2, "-type ,": 2, "-typo A": 2, "-h": 0} {
		said, status := wiregen(t.TempDir(), args)
		contains(t, said, "-type")
		wiretest.Equal(t, want, status)
	}
	var said strings.Builder
	wiretest.Equal(t, 1, command(job{dir: "absent"}, []string{"-type", "A"}, &said))
	wiretest.Equal(t, 2, command(job{}, []string{"./..."}, &said))
	contains(t, said.String(), "absent", `wiregen: "./..." is no flag`)
}
