package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// These tests compile generated code, in a module of the user's own.

const (
	modulePath   = "github.com/gamewire/gamewire"
	generateLine = "//go:generate go run " + modulePath + "/message/wiregen "
)

// inModule writes the files, with a go.mod that uses this checkout.
func inModule(t *testing.T, source files) string {
	root, err := filepath.Abs("../..")
	wiretest.NoError(t, err)
	all := maps.Clone(source)
	all["go.mod"] = fmt.Sprintf("module game\ngo 1.25\nrequire %s v0.0.0\nreplace %[1]s => %q\ntool %[1]s/message/wiregen\n", modulePath, root)
	return all.write(t)
}

const declarations = `package p
import ("sync"; "game/other")
type ID uint32
type Width = int16
type Kind uint8
const ( KindA Kind = iota; KindB )
const class = 3
type Inner struct{ Name string 'wire:"len8"'; Score [3]Width; Pos other.Pos }
//wire:message class 1
type M struct {
	ID    ID
	Kind  Kind
	Inner []Inner
	Shown bool
	Hook  func() 'wire:"-"'
	Mode  Mode
	Stats struct{ Wins uint8 }
}
//wire:union 1=Solo 2=v
type Mode interface{}
type Solo struct{ Level uint8 }
type v struct{ sync.RWMutex 'wire:"-"'; N int }
//wire:call 1 1 Locked
type Locked struct { mu sync.Mutex 'wire:"-"'; Parts [2]v; Name string }
//wire:call 1 2 Wrapped
type Ask struct{}
type Wrapped struct{ M; More bool }
//wire:call 1 3 Wrapped
type AskAbout struct{ M }
//wire:message 1 4
type Tell struct{ Ask }
//wire:snapshot 1 5
type World struct{ Tick uint32 }
`

const imported = "package other\ntype Pos struct{ X float32; Rank rank; Part part }\ntype rank int8\ntype part struct{ Note string }"

func TestStaleCodeDoesNotCompile(t *testing.T) {
	t.Parallel()
	dir := inModule(t, files{"p/p.go": declarations, "other/other.go": imported})
	mustGenerate(t, filepath.Join(dir, "p"), "")
	generated := readFiles(t, dir)["p/wire_gen.go"]
	goCommand(t, dir, "vet", "./...") // which would object to a copy of a lock

	// Each change goes to a package of its own, so that one build tries them all.
	changes := [][2]string{
		{"Shown bool", "Shown, Added bool"}, {"Shown bool", `Shown bool 'wire:"-"'`}, {"[3]Width", "[4]Width"},
		{"len8", "len16"}, {"ID uint32", "ID uint64"}, {"= int16", "= uint16"}, {"ID    ID\n\tKind  Kind", "Kind Kind; ID ID"},
		{"iota; KindB", "iota; KindNew; KindB"}, {"class = 3", "class = 2"}, {"Level uint8", "Level, Added uint8"},
		{"Wins uint8", "Wins, Losses uint8"}, {`func() 'wire:"-"'`, "func()"}, {"X float32", "X, Y float32"},
	}
	for i, change := range changes {
		replacer := strings.NewReplacer(change[0], change[1], "game/other", fmt.Sprintf("game/stale%d/other", i))
		files{"p.go": replacer.Replace(declarations), "other/other.go": replacer.Replace(imported)}.writeTo(t, filepath.Join(dir, fmt.Sprint("stale", i)))
		stale := strings.ReplaceAll(generated, "game/other", fmt.Sprintf("game/stale%d/other", i))
		files{"wire_gen.go": stale}.writeTo(t, filepath.Join(dir, fmt.Sprint("stale", i)))
	}
	files{
		// What release 0.1.0 wrote for an empty message.
		"first/a_wire.go": `package p
			import "` + modulePath + `/message/wiregen/wire"
			func encode(dst []byte, size int64) bool { return size > wire.Room(dst) }`,
		// A type with no route of its own must not go out under that of a message that it embeds.
		"unrouted/a.go": `package p
			import ("game/p"; "` + modulePath + `/message")
			var _, _ message.Declared = p.M{}, p.Wrapped{}`,
		// The other end would misread a call or a snapshot that came as a plain message.
		"roles/a.go": `package p
			import ("game/p"; "` + modulePath + `/stream/peer")
			var _, _, _, _, _ peer.Message = p.M{}, p.Tell{}, p.Ask{}, p.AskAbout{}, p.World{}
			var _, _ = peer.Call[p.Ask, p.Wrapped], peer.Call[p.Tell, p.Wrapped]`,
	}.writeTo(t, dir)
	said, _ := tryGo(dir, "build", "./...")
	for i, change := range changes {
		if !strings.Contains(filepath.ToSlash(said), fmt.Sprintf("stale%d/wire_gen.go:", i)) {
			t.Errorf("it still compiles with %q in place of %q", change[1], change[0])
		}
	}
	contains(t, said, "M) does not satisfy wireGenStale_RunGoGenerate", "wire.OutdatedCodeRunGoGenerate", "Wrapped does not implement message.Declared")
	contains(t, said, "Ask does not implement peer.Message", "AskAbout does not implement peer.Message", "World does not implement peer.Message", "Tell does not satisfy peer.Request")
	for _, allowed := range []string{"M does not implement", "Tell does not implement", "Ask does not satisfy peer.Request"} {
		wiretest.Equal(t, false, strings.Contains(said, allowed))
	}
}
