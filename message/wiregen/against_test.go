package main

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

const firstVersion = `package p
type Kind uint8
const ( KindA Kind = iota; KindB; kindCount; kindHidden Kind = 9 )
type Vec struct{ X, Y float32; Z int8 'wire:"ext=2,optional"' }
type Entity struct {
	ID uint32 'wire:"key"'
	HP, MaxHP uint16
	Pos Vec
	Vel Vec
	Name string 'wire:"max=20"'
	Buff *Buff 'wire:"ext=1"'
}
type Buff struct{ Left int }
//wire:union 1=Sword 2=Shield
type Gear interface{}
type Sword struct{ Power int }
type Shield struct{ Power int }
//wire:message 1 1
type World struct{ Entities []Entity; Gear map[Kind]Gear; Rule uint8 'wire:"ext=9"' }
//wire:call 2 1 Bought
type Buy struct{ Count uint8 'wire:"varint"'; Luck int16 'wire:"varint"'; Tip int8 'wire:"zigzag"' }
type Bought struct{ Gold int }
//wire:message 3 1
type Join struct{}
//wire:message 3 2
type Leave struct{}
//wire:snapshot 4 1
type Scene struct{ Units []Unit 'wire:"max=99"'; Round uint8 'wire:"ext=7"' }
type Unit struct{ Serial int 'wire:"key"'; Owner int }
type Save struct{ Level int }
` + generateLine + "-type Save\n"

// version generates a source, and returns its wire.json and its protocol.
func version(t *testing.T, source string) (string, *message.Protocol) {
	return versionOf(t, files{"p.go": source})
}

func versionOf(t *testing.T, source files) (string, *message.Protocol) {
	t.Helper()
	dir := source.write(t)
	mustGenerate(t, dir, "")
	text := readFiles(t, dir)["wire.json"]
	parsed, err := schema.Parse([]byte(text))
	wiretest.NoError(t, err)
	protocol := &message.Protocol{Fingerprint: parsed.Fingerprint(), Names: map[message.Route]string{}}
	for _, m := range parsed.Messages {
		if m.Routed() {
			protocol.Names[message.Route{Class: m.Class, Flag: m.Flag}] = m.Name
		}
	}
	return text, protocol
}

func TestAgainstAndFingerprints(t *testing.T) {
	oldJSON, old := version(t, firstVersion)
	for name, c := range map[string]struct {
		edits   []string
		breaks  string // what -against says, if anything
		refused string // the message that peers refuse to connect over, if any
	}{
		"nothing":            {},
		"new message":        {edits: []string{"type Buff ", "//wire:message 9 9\ntype New struct{ E Entity }\ntype Buff "}},
		"new variant":        {edits: []string{"2=Shield", "2=Shield 3=Buff"}},
		"new constants":      {edits: []string{"KindB;", "KindB; KindC;", "kindCount", "kindCount; KindFirst = KindA"}},
		"first constants":    {edits: []string{"Owner int }", "Owner Team }\ntype Team int32\nconst Red Team = 1"}},
		"new extensions":     {edits: []string{"Left int", `Left int; More []Buff2 'wire:"ext=3,optional"' }` + "\ntype Buff2 struct{ A bool", "Gold int", `Gold int; Gems *int 'wire:"ext=1"'`}},
		"renamed types":      {edits: []string{"Entity", "Actor", "Kind ", "Sort ", "[Kind]", "[Sort]", "kindCount", "sortCount", "Save", "Slot"}},
		"renamed fields":     {edits: []string{"HP, MaxHP uint16", `Life uint16 'wire:"was=HP"'; MaxHP uint16`, `Z int8 'wire:"`, `Up int8 'wire:"was=Z,`}},
		"key out of use":     {edits: []string{`ID uint32 'wire:"key"'`, "ID uint32"}},
		"made optional":      {edits: []string{"ext=9", "ext=9,optional"}},
		"listed gets routed": {edits: []string{"\ntype Save", "\n//wire:message 9 9\ntype Save"}},

		"swapped":             {[]string{"HP, MaxHP", "MaxHP, HP"}, "World.Entities[].MaxHP: the field has moved before HP", "World"},
		"renamed":             {[]string{"HP, ", "Life, "}, "World.Entities[].HP: the field seems renamed to Life; if so tag that was=HP", "World"},
		"removed":             {[]string{"HP, MaxHP", "MaxHP"}, "World.Entities[].HP: the field was removed or renamed", "World"},
		"added":               {[]string{"Owner int", "Owner int; Color [3]uint8"}, `Scene.Units[].Color: the field is new`, "Scene"},
		"widened":             {[]string{"Gold int", "Gold int64"}, "Bought.Gold: its type was int32, and is now int64", "Buy"},
		"stepped":             {[]string{"Pos Vec", `Pos Vec 'wire:"step=0.5"'`}, "Pos.X: its type was float32, and is now float32 step=0.5", "World"},
		"in an extension":     {[]string{"Left int", "Left uint"}, "World.Entities[].Buff.Left: its type was", "World"},
		"in a variant":        {[]string{"Sword struct{ Power", "Sword struct{ Edge"}, "World.Gear[].Sword.Power: the field seems renamed", "World"},
		"renumbered constant": {[]string{"iota; KindB", "iota; KindNew; KindB"}, "the constant KindB was 1, and is now 2", "World"},
		"reused constant":     {[]string{"KindB", "KindC"}, "the constant KindB was removed or renamed", "World"},
		"traded variants":     {[]string{"1=Sword 2=Shield", "2=Sword 1=Shield"}, "the variant was number 1, and is now 2", "World"},
		"traded routes":       {[]string{"message 3 1", "message 3 2", "message 3 2", "message 3 1"}, "Join: its Class and Flag were 3 1, and are now 3 2", "different Classes or Flags"},
		"other role":          {[]string{"call 2 1 Bought", "message 2 1"}, "Buy: it was a call, and is now a message", "Buy"},
		"required extension":  {[]string{"Left int", `Left int; More bool 'wire:"ext=3"'`}, "Buff.More: a new extension is required", "World"},
		"ID used again":       {[]string{"Z int8", "W int8"}, "extension ID 2 belonged to World.Entities[].Pos.Z", "World"},
		"ID on fewer structs": {[]string{"Vel Vec", "Vel struct{ X, Y float32 }"}, "extension 2 is no longer on the same structs", "World"},
		"other key":           {[]string{`Serial int 'wire:"key"'; Owner int`, `Serial int; Owner int 'wire:"key"'`}, "the key of a snapshot's list changed", "Scene"},
		"snapshot's limit":    {[]string{"max=99", "max=100"}, "max=100, but a peer cannot skip a snapshot", "Scene"},
		"snapshot's required": {[]string{"ext=7", "ext=7,optional"}, "changed between required and optional", "Scene"},
		"varint to 64 bits":   {[]string{"Luck int16", "Luck int64"}, "a negative varint has other bytes in 64 bits", "Buy"},
		"varint gains a sign": {[]string{"Count uint8", "Count int32"}, "its type was uint8 varint, and is now int32 varint", "Buy"},
		"required removed":    {[]string{`; Rule uint8 'wire:"ext=9"'`, ""}, "World.Rule: extension 9 was removed", "World"},

		// What -type lists never travels on a connection.
		"listed changed":  {[]string{"Level int", "Level bool"}, "Save.Level: its type was int32", ""},
		"listed replaced": {[]string{"Save struct{ Level", "Slot struct{ Stage", "-type Save", "-type Slot"}, "Save: the message was removed, or renamed and changed", ""},
	} {
		t.Run(name, func(t *testing.T) {
			source := strings.NewReplacer(c.edits...).Replace(firstVersion)
			wiretest.Equal(t, len(c.edits) == 0, source == firstVersion)
			if next := (files{"p.go": source, "old.json": oldJSON}); c.breaks != "" {
				refused(t, next, "-against old.json", "breaking: ", c.breaks)
			} else {
				dir := next.write(t)
				mustGenerate(t, dir, "-against old.json")
				wiretest.Equal(t, len(next), len(readFiles(t, dir)))
			}

			_, next := version(t, source)
			for _, err := range []error{old.Check(next.Fingerprint), next.Check(old.Fingerprint)} {
				if c.refused == "" {
					wiretest.NoError(t, err)
				} else {
					wiretest.ErrorIs(t, err, message.ErrIncompatible)
					contains(t, err.Error(), c.refused)
				}
			}
		})
	}
}

func TestChangesThatPassWithANote(t *testing.T) {
	oldJSON, old := version(t, firstVersion)
	for note, edits := range map[string][]string{
		"Buff: extension 1 was removed":                {`Buff *Buff 'wire:"ext=1"'`, ""},
		"Gear[].Shield: the variant was removed":       {" 2=Shield", ""},
		"Leave: the message was removed":               {"//wire:message 3 2\n", ""},
		"Save: the message was removed":                {"-type Save", ""},
		"the constant KindB was removed":               {"KindB;", "_;"},
		"the constant kindHidden was removed":          {"; kindHidden Kind = 9", ""},
		"was string max=20, and is now string max=30,": {"max=20", "max=30"},
		"was string max=20, and is now string,":        {`'wire:"max=20"'`, ""},
		"was uint8 varint, and is now uint64 varint":   {"Count uint8", "Count uint64"},
		"was int16 varint, and is now int32 varint":    {"Luck int16", "Luck int32"},
		"was int8 zigzag, and is now int64 zigzag":     {"Tip int8", "Tip int64"},
	} {
		t.Run(note, func(t *testing.T) {
			source := strings.NewReplacer(edits...).Replace(firstVersion)
			said, status := wiregen(files{"p.go": source, "old.json": oldJSON}.write(t), "-against old.json")
			wiretest.Equal(t, 0, status)
			contains(t, said, "note: old.json: ", note)

			_, next := version(t, source)
			wiretest.NoError(t, old.Check(next.Fingerprint))
			wiretest.NoError(t, next.Check(old.Fingerprint))
		})
	}
}

// Its clients would be disconnected in the middle of a game.
func TestALegacyProtocolCannotBeWidened(t *testing.T) {
	text, _ := version(t, firstVersion)
	oldJSON := strings.Replace(text, `"widens": true,`, "", 1)
	old, err := schema.Parse([]byte(oldJSON))
	wiretest.NoError(t, err)
	for _, edits := range [][]string{{"max=20", "max=30"}, {`'wire:"max=20"'`, ""}, {"Count uint8", "Count uint16"}} {
		source := strings.NewReplacer(edits...).Replace(firstVersion)
		refused(t, files{"p.go": source, "old.json": oldJSON}, "-against old.json", "breaking: ", "commit d6cb0cb ends its connection")
		_, next := version(t, source)
		wiretest.ErrorIs(t, next.Check(old.LegacyFingerprint()), message.ErrIncompatible)
	}
}

func TestAFieldCanBeRenamedAgain(t *testing.T) {
	field := func(declaration string) string {
		return "package p\n//wire:message 1 1\ntype M struct{ " + declaration + " }"
	}
	secondJSON, second := version(t, field(`Health int 'wire:"was=HP"'`))
	for _, third := range []string{"Health int", `Life int 'wire:"was=Health"'`, `Life int 'wire:"was=HP"'`} {
		mustGenerate(t, files{"p.go": field(third), "old.json": secondJSON}.write(t), "-against old.json")
		_, protocol := version(t, field(third))
		wiretest.NoError(t, second.Check(protocol.Fingerprint))
	}
}

func TestAgainstChecksEveryFile(t *testing.T) {
	source := files{"p.go": firstVersion}
	source["v1.json"], _ = version(t, strings.ReplaceAll(firstVersion, "Gold int", "Gold bool"))
	source["v2.json"], _ = version(t, strings.ReplaceAll(firstVersion, "Left int", "Left bool"))
	source["v3.json"], _ = version(t, firstVersion)
	refused(t, source, "-against v1.json -against absent.json -against v2.json -against v3.json",
		"breaking: v1.json: Bought.Gold: ", "absent.json", "breaking: v2.json: World.Entities[].Buff.Left: ")
	mustGenerate(t, source.write(t), "-against v3.json -against v3.json")
}

func TestAgainstReadsFilesAsTheyAreSaved(t *testing.T) {
	text, _ := version(t, firstVersion)
	mustGenerate(t, files{"p.go": firstVersion, "old.json": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")}.write(t), "-against old.json")
	for want, bad := range map[string]string{
		"save it as UTF-8":              "\xff\xfe{\x00",
		"unexpected end of JSON":        text[:len(text)/2],
		`it has no "wiregen" version`:   `{"name": "client"}`,
		"has version 2":                 strings.Replace(text, `"wiregen": 1`, `"wiregen": 2`, 1),
		`"X": unknown kind "complex64"`: strings.ReplaceAll(text, "float32", "complex64"),
	} {
		refused(t, files{"p.go": firstVersion, "old.json": bad}, "-against old.json", "old.json: ", want)
	}
	refused(t, files{"p.go": firstVersion}, "-against absent.json", "absent.json")
}

func TestDamagedSchemasAreRefusedWithTheCause(t *testing.T) {
	const notUTF8 = "this is not UTF-8 text: if it is UTF-16, as from PowerShell's >, save it as UTF-8"
	for name, c := range map[string]struct{ text, want string }{
		"UTF-16":              {"\xff\xfe{\x00}\x00", notUTF8},
		"UTF-16 with no mark": {"{\x00}\x00", notUTF8},
		"Windows-1252":        {"{\"wiregen\": 1, \"package\": \"caf\xe9\"}", notUTF8},
		"merge conflict":      {"\ufeff{\r\n\r\n<<<<<<< HEAD\r\n", "line 3: not a wire.json: invalid character '<'"},
		"unclosed string":     {"{\n\"wiregen\n}", "line 2: not a wire.json: "},
		"wrong type":          {"{\n\"wiregen\": \"1\"\n}", "line 2: not a wire.json: "},
		"empty":               {"", "line 1: not a wire.json: "},
	} {
		if _, err := schema.Parse([]byte(c.text)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
