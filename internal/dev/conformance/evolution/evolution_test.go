package evolution

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen/load"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

// A version is a protocol as wiregen has loaded it from source.
type version struct {
	*protocol
	loaded *schema.Protocol
}

func loadVersion(t wiretest.TB, dir string, p *protocol) version {
	t.Helper()
	wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "protocol.go"), []byte(p.source()), 0o666))
	pkg, err := load.Open(dir, "", "")
	wiretest.NoError(t, err)
	loaded, err := pkg.Protocol(load.Request{})
	if err != nil {
		t.Fatalf("%v\n%s", err, p.source())
	}
	return version{p, loaded}
}

// breakingChanges is what -against lists, by way of the old version's wire.json.
func breakingChanges(t wiretest.TB, old, next version) []string {
	t.Helper()
	text, err := old.loaded.JSON()
	wiretest.NoError(t, err)
	parsed, err := schema.Parse(text)
	wiretest.NoError(t, err)
	return schema.Compare(parsed, next.loaded)
}

func (v version) accepts(peer version) bool {
	return matches(v.loaded.Fingerprint(), peer.loaded.Fingerprint())
}

func matches(ours, theirs string) bool {
	own := message.Protocol{Fingerprint: ours}
	return own.Check(theirs) == nil
}

// trouble is what went wrong when one version read another's messages.
type trouble struct {
	misread string // a wrong value, or an error other than a limit's
	limited string // a limit's error for a value that the reader could hold
	unfit   bool   // the reader rightly refused a value that it cannot hold
}

// exchange lets the model send random values of each message that both versions know.
func (found *trouble) exchange(d model.Drawer, from, to *protocol) {
	try := func(sender, receiver int) {
		writer, reader := from.model(expression{declared: sender}), to.model(expression{declared: receiver})
		for _, v := range []model.Value{writer.Sample(), d.Value(writer), d.Value(writer)} {
			content, _ := writer.Encode(v)
			sent, _ := writer.Decode(content) // v, with each float rounded to its step
			want, comparable := writer.Project(sent, reader)
			switch got, f := reader.Decode(content); {
			case f.Cause == "TooLarge" && comparable && !holds(reader, want):
				found.unfit = true
			case f.Cause == "TooLarge":
				found.limited = fmt.Sprintf("%+v", f)
			case f.Failed():
				found.misread = fmt.Sprintf("%+v", f)
			case !comparable || !got.Equal(want):
				found.misread = fmt.Sprintf("%s was read as %s", writer.Format(sent), reader.Format(got))
			}
		}
	}
	for _, m := range from.messages {
		if i := slices.IndexFunc(to.messages, func(other route) bool { return other.flag == m.flag }); i >= 0 {
			if try(m.content, to.messages[i].content); m.reply != noReply && to.messages[i].reply != noReply {
				try(m.reply, to.messages[i].reply)
			}
		}
	}
}

func holds(t *model.Type, v model.Value) bool {
	_, f := t.Encode(v)
	return !f.Failed()
}

// grow returns the next version of a's protocol, after n compatible edits, and their names.
func (a author) grow(n int) (next author, edits []string) {
	a.protocol = a.clone()
	for len(edits) < n {
		if e := model.OneOf(a.Drawer, compatibleEdits...); a.try(e) {
			edits = append(edits, e.name)
		}
	}
	return a, edits
}

// judge checks wiregen's verdicts on two versions, and reports whether they misread.
func judge(t wiretest.TB, dir string, a, b author, edits []string, onlyCompatible bool) bool {
	t.Helper()
	old, next := loadVersion(t, dir, a.protocol), loadVersion(t, dir, b.protocol)
	found := trouble{misread: changedMeaning(a.protocol, b.protocol)}
	found.exchange(a.Drawer, a.protocol, b.protocol)
	found.exchange(a.Drawer, b.protocol, a.protocol)
	changes, connects := breakingChanges(t, old, next), old.accepts(next)

	released, today := old.loaded.LegacyFingerprint(), next.loaded.Fingerprint()
	releasedConnects := matches(today, released)

	old.loaded.Widens = false
	compatibleWithReleased := len(breakingChanges(t, old, next)) == 0
	old.loaded.Widens = true

	var wrong string
	switch compatible := len(changes) == 0; {
	case connects != next.accepts(old):
		wrong = "only one side accepts the other's fingerprint"
	case onlyCompatible && !compatible:
		wrong = "-against refuses compatible edits"
	case compatible && found.misread+found.limited != "":
		wrong = "-against accepts versions that cannot read each other"
	case compatible && !connects:
		wrong = "compatible versions do not connect"
	case !compatible && connects:
		wrong = "-against refuses versions that connect"
	case found.misread != "" && connects:
		wrong = "versions that misread each other connect"
	case releasedConnects != matches(released, today):
		wrong = "only one of today's code and commit d6cb0cb accepts the other's fingerprint"
	case !releasedConnects && (compatibleWithReleased || matches(next.loaded.LegacyFingerprint(), released)):
		wrong = "a client of commit d6cb0cb is refused without cause"
	case releasedConnects && found.unfit:
		wrong = "a client of commit d6cb0cb connects, and would be disconnected for a value that it cannot hold"
	default:
		return found.misread != ""
	}
	t.Fatalf("%s\nedits: %s\n-against: %q\ntrouble: %.2000v\n\n%s\n%s", wrong, strings.Join(edits, "; "), changes, found, old.source(), next.source())
	return false
}

func drawSmall(t *rapid.T) author {
	d := model.Seeded(rapid.Uint64().Draw(t, "seed") ^ rapid.Uint64().Draw(t, "more seed")<<20)
	return drawProtocol(d, rapid.IntRange(0, 4).Draw(t, "types"), 3, false)
}

func properties(dir string) wiretest.Properties {
	return wiretest.Properties{
		"compatible edits are accepted and read rightly": func(t *rapid.T) {
			old := drawSmall(t)
			next, edits := old.grow(rapid.IntRange(1, 6).Draw(t, "edits"))
			judge(t, dir, old, next, edits, true)
		},
		"what misreads is refused": func(t *rapid.T) {
			old := drawSmall(t)
			next, edits := old.grow(rapid.IntRange(0, 2).Draw(t, "edits"))
			if e := model.OneOf(old.Drawer, riskyEdits...); next.try(e) {
				edits = append(edits, e.name)
			}
			judge(t, dir, old, next, edits, false)
		},
	}
}

func TestProperties(t *testing.T) { properties(t.TempDir()).Check(t) }
func FuzzProperties(f *testing.F) { properties(f.TempDir()).Fuzz(f) }

// The property would hold for nothing if an edit never applied, or never did harm.
func TestEachRiskyEditIsCaught(t *testing.T) {
	dir := t.TempDir()
	for _, e := range riskyEdits {
		t.Run(e.name, func(t *testing.T) {
			for seed, caught := uint64(0), 0; caught < 3; seed++ {
				if seed == 200 {
					t.Fatal("the edit hardly ever makes versions misread")
				}
				old := drawProtocol(model.Seeded(seed), 3, 2, false)
				if next, _ := old.grow(0); next.try(e) && judge(t, dir, old, next, []string{e.name}, false) {
					caught++
				}
			}
		})
	}
}

func TestEachCompatibleEditIsAccepted(t *testing.T) {
	dir := t.TempDir()
	for _, e := range compatibleEdits {
		t.Run(e.name, func(t *testing.T) {
			for seed, applied := uint64(0), 0; applied < 3; seed++ {
				if seed == 200 {
					t.Fatal("the edit hardly ever applies")
				}
				old := drawProtocol(model.Seeded(seed), 3, 3, false)
				if next, _ := old.grow(0); next.try(e) {
					judge(t, dir, old, next, []string{e.name}, true)
					applied++
				}
			}
		})
	}
}
