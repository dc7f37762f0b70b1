package csharp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen/load"
	"github.com/gamewire/gamewire/internal/schema"
)

// protocolOf loads the declarations of a package p.
func protocolOf(t *testing.T, declarations string) *schema.Protocol {
	dir := t.TempDir()
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte("package p\n"+declarations), 0o666))
	source, err := load.Open(dir, "", "")
	wiretest.NoError(t, err)
	protocol, err := source.Protocol(load.Request{})
	wiretest.NoError(t, err)
	return protocol
}

// inGame prints a protocol as the file with that name, in the namespace Game.
func inGame(t *testing.T, p *schema.Protocol, name string, neighbours ...Neighbour) Neighbour {
	text, err := File(p, Options{Path: name, Namespace: "Game", Neighbours: neighbours})
	wiretest.NoError(t, err)
	return Neighbour{name, string(text)}
}

const (
	move = "//wire:message 1 1\ntype Move struct{ N int8 }"
	chat = "//wire:message 1 2\ntype Chat struct{ Text string }"
)

func TestTheProtocolClassTakesAFreeName(t *testing.T) {
	declared := func(file Neighbour) string {
		return regexp.MustCompile(`public static class (\w+)`).FindStringSubmatch(file.Text)[1]
	}
	a := inGame(t, protocolOf(t, move), "A.cs")
	b := inGame(t, protocolOf(t, chat), "B.cs", a)
	wiretest.Equal(t, []string{"Protocol", "PBProtocol"}, []string{declared(a), declared(b)})
	wiretest.Equal(t, a, inGame(t, protocolOf(t, move), "A.cs", b))

	own := inGame(t, protocolOf(t, "//wire:message 1 1\ntype Protocol struct{}"), "Messages.cs")
	wiretest.Equal(t, "PMessagesProtocol", declared(own))
}

func TestRefusals(t *testing.T) {
	protocol := protocolOf(t, move)
	with := func(o Options) error {
		_, err := File(protocol, o)
		return err
	}
	refusals := map[string]error{
		"A.cs already declares Game.Move": with(Options{Namespace: "Game", Neighbours: []Neighbour{inGame(t, protocol, "A.cs")}}),
		"is no C# namespace":              with(Options{Namespace: "a b"}),
		"is the runtime's;":               with(Options{Namespace: "Wire"}),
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

// IL2CPP turns a view of bytes into a C++ pointer. On 32-bit ARM, a load through a pointer
// to a long faults unless it is aligned, while one through a packed struct never does.
func TestBytesAreViewedOnlyAsPackedStructs(t *testing.T) {
	text := inGame(t, protocolOf(t, `//wire:message 1 1
		type M struct {
			Name   string
			Lone   int64
			Maybe  *float64
			Keyed  map[uint32]float64
			Pair   struct{ A int8; B int64 }
			Later  int64 `+"`wire:\"ext=1\"`"+`
		}`), "M.cs").Text
	names := func(pattern string) (all []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			all = append(all, match[1])
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	viewed := names(`Bytes\.As<(\w+)>`)
	wiretest.Equal(t, true, len(viewed) > 0)
	wiretest.Equal(t, names(`Pack = 1\)\]\s+struct (\w+)`), viewed)
}

func TestDocCommentsStayComments(t *testing.T) {
	var p printer
	p.doc("a < b\u2028class Evil {}\x01")
	wiretest.Equal(t, "/// <summary>\n/// a &lt; b\n/// class Evil {}\n/// </summary>\n", p.String())
}

// Each struct holds two of the last, so writing them out in place would double the code.
func TestOutputGrowsInLineWithTheSchema(t *testing.T) {
	size := func(depth int) int {
		source := "type T0 struct{ X int8 }\n"
		for i := range depth {
			source += fmt.Sprintf("type T%d struct{ A, B T%d }\n", i+1, i)
		}
		source += fmt.Sprintf("//wire:message 1 1\ntype M struct{ Top T%d }", depth)
		return len(inGame(t, protocolOf(t, source), "M.cs").Text)
	}
	if small, large := size(8), size(16); large > 2*small {
		t.Errorf("8 structs take %d bytes, and 16 take %d", small, large)
	}
}
