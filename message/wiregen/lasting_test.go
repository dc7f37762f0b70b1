package main

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/fingerprint"
	"github.com/gamewire/gamewire/internal/schema"
)

var bags = files{"p.go": `package p
type Kind uint8
const ( KindA Kind = iota; KindB )
type Item struct{ Kind Kind; Weight uint8 'wire:"varint"'; Gem *Gem 'wire:"ext=1"' }
type Gem struct{ Name string; Cut uint8 }
type Quest struct{ Stage uint8; Hint string 'wire:"ext=1,optional"' }
type Shelf struct{ Items []Item }
type Node struct{ Label string; Next []Node }
//wire:union 1=Gold
type Prize interface{}
type Gold uint32
//wire:message 1 1
type Bag struct{ Shelf Shelf; Prize Prize }
//wire:message 1 2
type Log struct{ Quests []Quest }
//wire:call 1 3
type Talk struct{ Root Node }
`}

func TestChangesOfShape(t *testing.T) {
	const meeting = "//wire:message 9 9\ntype Reward struct{ Item Item; Quest Quest 'wire:\"body\"' }\ntype Shelf "
	checkChanges(t, bags, map[string]change{
		"a struct comes to hold itself":      {edits: []string{"Kind Kind;", `Kind Kind; Inner []Item 'wire:"ext=2,optional"';`}},
		"a cycle passes a fixed field":       {edits: []string{"Kind Kind;", `Kind Kind; Inner Shelf 'wire:"ext=2,optional"';`}},
		"a recursive struct grows":           {edits: []string{"Label string", `Label string; Mood int 'wire:"ext=1,optional"'`}},
		"two shipped structs meet":           {edits: []string{"type Shelf ", meeting}},
		"a number's variant grows":           {edits: []string{"Gold uint32", `Gold struct{ Value uint32; Source int 'wire:"ext=1,optional"' }`}},
		"a call gains a reply":               {edits: []string{"call 1 3", "call 259 Talked", "type Gem ", "//wire:was NoReply\ntype Talked struct{ XP *int 'wire:\"ext=1\"' }\ntype Gem "}},
		"a tagged cycle passes an extension": {edits: []string{"Cut uint8", `Cut uint8; Host *Item 'wire:"ext=1,body"'`}},

		"a cycle passes an extension": {[]string{"Cut uint8", `Cut uint8; Host *Item 'wire:"ext=1"'`}, "or add it to the new field that leads back", "Bag"},
		"a field becomes a body":      {[]string{"Quests []Quest", `Quests []Quest 'wire:"body"'`}, "is now sent as a body", "Log"},
		"a recursive struct changes":  {[]string{"Label string", "Label int"}, "Talk.Root.Label: its type was", "Talk"},
		"a field is retired wrongly":  {[]string{"Stage uint8", `_ uint16 'wire:"was=Stage"'`}, "its type was uint8", "Log"},
	})
	refused(t, bags.edited(t, "type Shelf ", strings.Replace(meeting, `'wire:"body"'`, "", 1)), "", "if both have shipped, add the option body")
}

func TestARetiredFieldLeavesClients(t *testing.T) {
	source := bags.edited(t, "Stage uint8", `_ uint8 'wire:"was=Stage"'`)
	source["old.json"], _ = versionOf(t, bags)
	dir := source.write(t)
	said, status := wiregen(dir, "-against old.json")
	wiretest.Equal(t, "note: old.json: Log.Quests[].Stage: the field was retired, so older peers read it as zero\n", said)
	wiretest.Equal(t, 0, status)

	mustGenerate(t, dir, "-cs M.cs -ts m.ts")
	written := readFiles(t, dir)
	contains(t, written["M.cs"], "class Quest\n    {\n        public string Hint = \"\";\n    }")
	contains(t, written["m.ts"], "interface Quest {\n  Hint: string;\n}")
}

func TestWhichMessagesAVersionHasExactly(t *testing.T) {
	text, _ := versionOf(t, bags)
	old, err := schema.Parse([]byte(text))
	wiretest.NoError(t, err)
	for name, c := range map[string]struct {
		edits   []string
		exactly [3]bool // of the Flags 1 to 3
	}{
		"a renamed field":        {[]string{"Stage uint8", `Step uint8 'wire:"was=Stage"'`}, [3]bool{true, true, true}},
		"a retired field":        {[]string{"Stage uint8", `_ uint8 'wire:"was=Stage"'`}, [3]bool{true, false, true}},
		"a removed extension":    {[]string{`; Hint string 'wire:"ext=1,optional"'`, ""}, [3]bool{true, false, true}},
		"a new constant":         {[]string{"KindB", "KindB; KindC"}, [3]bool{false, true, true}},
		"a new variant":          {[]string{"1=Gold", "1=Gold 2=Gem"}, [3]bool{false, true, true}},
		"an extension in a tree": {[]string{"Label string", `Label string; Mood *int 'wire:"ext=1"'`}, [3]bool{true, true, false}},
		"a wider varint":         {[]string{"Weight uint8", "Weight uint16"}, [3]bool{false, true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			_, next := versionOf(t, bags.edited(t, c.edits...))
			for _, theirs := range []string{old.Fingerprint(), old.LegacyFingerprint()} {
				if name == "a wider varint" && theirs != old.Fingerprint() {
					continue // which cannot connect
				}
				wiretest.NoError(t, next.Check(theirs))
				s := fingerprint.Summarize(next.Fingerprint, theirs)
				wiretest.Equal(t, c.exactly, [3]bool{s.HasExactly(1, 1), s.HasExactly(1, 2), s.HasExactly(1, 3)})
			}
		})
	}
}

func TestNotes(t *testing.T) {
	said, status := wiregen(files{"p.go": `package p
//wire:union 1=Hero 2=Pet
type Actor interface{ actor() }
type Hero struct{ ID int 'wire:"key"' }
type Pet struct{ base }
type base struct{}
type Ghost struct{}
type Legend struct{ Hero }
func (Hero) actor() {}
func (base) actor() {}
func (*Ghost) actor() {}
type Unit struct{ ID int 'wire:"key"' }
//wire:union 1=Unit
type Focus interface{}
//wire:snapshot 1 1
type World struct{ Actors []Actor; Units []Unit; Focus Focus }
`}.write(t), "")
	wiretest.Equal(t, 0, status)
	wiretest.Equal(t, 2, lineCount(said))
	contains(t, said, "note: p.go:7: Ghost: it has the methods of Actor but is not among its variants",
		"note: p.go:4: Hero.ID: snapshots treat World.Actors as bytes, so this key tracks no entity there")
}

func TestStringConstantsAndFlags(t *testing.T) {
	source := files{"p.go": `package p
type ( Mode string; Shifted uint8; Listed uint8; Counted uint8; Sized uint16 )
const ( ModeDuel Mode = "duel"; ModeRaw Mode = "\xff"; modeHidden Mode = "x" )
const ( A Shifted = 1 << iota; B; Both = A | B )
const ( None Listed = 0; C Listed = 1; D Listed = 2; E Listed = 4 )
const ( F Counted = iota; G; H; I; J )
const ( Large Sized = 1 << 10; Odd Sized = 100 )
//wire:message 1 1
type M struct{ Mode Mode; S Shifted; L Listed; C Counted; Z Sized }
`}
	dir := inModule(t, source)
	mustGenerate(t, dir, "-cs M.cs -ts m.ts")
	written := readFiles(t, dir)
	contains(t, written["M.cs"], "class Mode\n    {\n        public const string ModeDuel = \"duel\";\n    }", "public string Mode =",
		"[system::Flags]\n    public enum Shifted", "[system::Flags]\n    public enum Listed")
	wiretest.Equal(t, 2, strings.Count(written["M.cs"], "[system::Flags]"))
	contains(t, written["m.ts"], "const Mode = {\n  ModeDuel: \"duel\",\n}", "| (string & {})")

	goCommand(t, dir, "vet")
	source.edited(t, `"duel"`, `"1v1"`).writeTo(t, dir)
	said, _ := tryGo(dir, "build")
	contains(t, said, "wire_gen.go", "duplicate key")
}
