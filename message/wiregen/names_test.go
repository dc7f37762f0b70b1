package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

// A change is an edit of a protocol, with the verdicts on it.
type change struct {
	edits   []string // pairs of old and new text
	breaks  string   // what -against says, if anything
	refused string   // what Check says on both sides, if anything
}

// edited returns f with the pairs of old and new text replaced in each file.
func (f files) edited(t *testing.T, edits ...string) files {
	t.Helper()
	next := files{}
	for name, text := range f {
		next[name] = strings.NewReplacer(edits...).Replace(text)
	}
	if maps.Equal(f, next) {
		t.Fatalf("%q changes nothing", edits)
	}
	return next
}

// check holds -against, and connecting in both directions, to c's verdicts.
func (c change) check(t *testing.T, first files) {
	t.Helper()
	oldJSON, old := versionOf(t, first)
	source := first.edited(t, c.edits...)
	_, next := versionOf(t, source)

	source["old.json"] = oldJSON
	if c.breaks == "" {
		mustGenerate(t, source.write(t), "-against old.json")
	} else {
		refused(t, source, "-against old.json", "breaking: ", c.breaks)
	}
	for _, err := range []error{old.Check(next.Fingerprint), next.Check(old.Fingerprint)} {
		if c.refused == "" {
			wiretest.NoError(t, err)
		} else {
			wiretest.ErrorIs(t, err, message.ErrIncompatible)
			contains(t, err.Error(), c.refused)
		}
	}
}

func checkChanges(t *testing.T, first files, changes map[string]change) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) { c.check(t, first) })
	}
}

var named = files{"p.go": `package p
type Item struct{ ID int }
//wire:message 1 1
type Inspect struct{ Item Item }
//wire:message 1 2
type Drop struct{ Item Item }
//wire:call 2 1 Price
type Ask struct{}
//wire:call 2 2 Price
type Bid struct{}
type Price struct{ Gold int }
//wire:union 1=Sword 2=Shield 3=Drop 4=Box[Gem]
type Gear interface{}
type Sword struct{ Power int }
type Shield struct{ Power int }
type Box[T any] struct{ In T }
type Gem struct{}
//wire:message 3 1
type Wear struct{ G Gear }
type Save struct{ Level int }
` + generateLine + "-type Save\n"}

// was returns the edits that rename a type, with that directive above it.
func was(old, name, earlier string) []string {
	return []string{"\ntype " + old, "\n//wire:was " + earlier + "\ntype " + name, old, name}
}

func TestANumberUnderAnotherNameIsAnotherThing(t *testing.T) {
	checkChanges(t, named, map[string]change{
		"route": {[]string{"Inspect", "Sell"},
			"Sell: Class 1 and Flag 1 belonged to Inspect; choose an unused Flag, or put //wire:was Inspect above Sell if it was only renamed",
			"has Class 1 and Flag 1 on one side, and another message has them on the other; give a new message an unused Flag, or put //wire:was"},
		"call":    {[]string{"Ask", "Order"}, "Order: Class 2 and Flag 1 belonged to Ask", "//wire:was"},
		"reply":   {[]string{"Price", "Debt"}, "Ask: its reply was Price, and is now Debt; put it back, or put //wire:was Price above Debt", "the reply of Ask"},
		"variant": {[]string{"Sword", "Curse"}, "Wear.G.Curse: variant number 1 belonged to Sword; choose an unused number, or put //wire:was Sword above", "variant 1 of a union in Wear"},

		"type argument":  {[]string{"Gem", "Bomb"}, "variant number 4 belonged to BoxOfGem", "variant 4"},
		"traded names":   {[]string{"type Inspect", "type Drop", "type Drop", "type Inspect"}, "Inspect: its Class and Flag were 1 1, and are now 1 2", "different Classes or Flags"},
		"the wrong name": {was("Inspect", "Sell", "Look"), "belonged to Inspect", "//wire:was"},
		"renamed and moved": {append(was("Inspect", "Look", "Inspect"), "message 1 1", "message 1 9"),
			"Look: its Class and Flag were 1 1, and are now 1 9", "different Classes or Flags"},
		"renamed and renumbered": {append([]string{"1=Sword", "9=Blade"}, was("Sword", "Blade", "Sword")...),
			"the variant was number 1, and is now 9", "Wear"},
		"renamed and traded": {[]string{"type Inspect", "//wire:was Drop\ntype Toss", "type Drop", "//wire:was Inspect\ntype Look", "3=Drop", "3=Toss"},
			"Look: its Class and Flag were 1 1, and are now 1 2", "Class"},
		"listed, renamed and changed": {append([]string{"Level int", "Level bool"}, was("Save", "Slot", "Save")...), "Slot.Level: its type was int32", ""},

		"route with was":           {edits: was("Inspect", "Look", "Inspect")},
		"reply with was":           {edits: was("Price", "Cost", "Price")},
		"variant with was":         {edits: was("Sword", "Blade", "Sword")},
		"variant and message":      {edits: was("Drop", "Toss", "Drop")},
		"generic variant with was": {edits: append(was("Box", "Crate", "Box"), was("Gem", "Jewel", "Gem")...)},
		"listed with was":          {edits: was("Save", "Slot", "Save")},
		"listed with no was":       {edits: []string{"Save", "Slot"}},
		"several on a line":        {edits: was("Inspect", "Look", "Peek, Inspect // long ago")},
		"several lines":            {edits: was("Inspect", "Look", "Peek\n//wire:was Inspect")},
		"above the route":          {edits: []string{"//wire:message 1 1", "//wire:was Inspect\n//wire:message 1 1", "Inspect", "Look"}},
		"nested types":             {edits: []string{"Item Item", "Item Thing", "type Item", "type Thing", "Gear", "Kit"}},
		"nested types with was":    {edits: []string{"//wire:union", "//wire:was Gear\n//wire:union", "Gear", "Kit"}},
		"a reply is split off":     {edits: []string{"2 2 Price", "2 2 Offer", "type Price", "//wire:was Price\ntype Offer Price\ntype Price"}},
		"other names in clients":   {edits: []string{"-type Save", "-type Save -rename Inspect=Look,Sword=Blade,Price=Cost"}},
	})
}

func TestChainsOfRenames(t *testing.T) {
	second := named.edited(t, was("Inspect", "Look", "Inspect")...)
	checkChanges(t, second, map[string]change{
		"again":        {edits: []string{"type Look", "//wire:was Look\ntype Peek"}},
		"back":         {edits: []string{"was Inspect", "was Look", "type Look", "type Inspect"}},
		"was is ended": {edits: []string{"//wire:was Inspect\n", ""}},
		"the first name is used again": {[]string{"//wire:was Inspect\n", "", "type Gem", "//wire:message 9 9\ntype Inspect struct{}\ntype Gem"},
			"Inspect: Look, with Class 1 and Flag 1, had this name before; choose another", "different Classes or Flags"},
	})
	checkChanges(t, named, map[string]change{
		"the whole chain": {edits: was("Inspect", "Peek", "Look Inspect")},
		"only its end":    {was("Inspect", "Peek", "Look"), "belonged to Inspect", "//wire:was"},
	})
}

func TestVariantsOfOtherPackages(t *testing.T) {
	first := files{
		"go.mod":     "module game\n",
		"shop/a.go":  "package shop\ntype Item struct{ N int }\ntype Cart struct{}",
		"quest/a.go": "package quest\ntype Step struct{}",
		"p.go": `package p
import ("game/quest"; "game/shop")
//wire:union 1=shop.Item 2=Coin
type Loot interface{}
type Coin struct{}
//wire:message 1 1
type M struct{ L Loot; C shop.Cart; S quest.Step }`,
	}
	checkChanges(t, first, map[string]change{
		"renamed":          {[]string{"Item", "Ware"}, "variant number 1 belonged to ShopItem", "variant 1"},
		"renamed with was": {edits: was("Item", "Ware", "Item")},
		"a namesake":       {[]string{"shop.Item", "quest.Item", "type Step", "type Item struct{ N int }\ntype Step"}, "belonged to ShopItem", "variant 1"},
		"moved across":     {edits: []string{"shop.Item", "quest.Item", "type Step", "//wire:was shop.Item\ntype Item struct{ N int }\ntype Step"}},
		"moved in":         {edits: []string{"shop.Item", "Item", "type Coin", "//wire:was shop.Item\ntype Item struct{ N int }\ntype Coin"}},
		"moved out":        {edits: []string{"2=Coin", "2=shop.Coin", "type Cart", "//wire:was p.Coin\ntype Coin struct{}\ntype Cart"}},
	})
	refused(t, first.edited(t, "type Item", "//wire:was\ntype Item"), "", "a.go:2: Item: write //wire:was OldName")
}

func TestRefusedEarlierNames(t *testing.T) {
	const others = `
//wire:message 1 1
type Taken struct{ K Kind }
type Kind uint8
const KindA Kind = 0
type Plain struct{}
`
	const route, message = "\n//wire:message 2 1", "\ntype M struct{}"
	for declaration, want := range map[string]string{
		"//wire:was" + route + message:                   "p.go:2: M: write //wire:was OldName",
		"//wire:was 1=Old" + route + message:             `p.go:2: M: "1=Old" is not a name; write //wire:was OldName`,
		"//wire:was _" + route + message:                 `"_" is not a name`,
		"//wire:was a.b.C" + route + message:             `"a.b.C" is not a name`,
		"//wire:was p.Old\nconst KindB Kind = 1":         `"p.Old" is not a name`,
		"//wire:was M" + route + message:                 "p.go:2: M: M is its name now; write the name that it had before",
		"//wire:was Taken" + route + message:             "p.go:2: M: the message Taken is or was called Taken too, so a swap of the two could not be seen",
		"//wire:was KindA\nconst KindB Kind = 1":         "p.go:2: KindB: the constant KindA is or was called KindA too",
		"//wire:was Old\nconst B, C Kind = 1, 2":         "the constant B is or was called Old too",
		"//wire:was Old\ntype Alias = Plain":             "p.go:2: Alias: an alias has no name on the wire",
		"//wire:was Old\nconst Loose = 1":                "p.go:2: Loose: only a constant of a named integer type",
		"// wire:was Old" + route + message:              `p.go:2: "// wire:was Old": this has no effect; write //wire:was with no space in it, directly above a type or a constant`,
		"//wire:was Old\n" + route + message:             "directly above a type or a constant",
		"//wire:was Old\nvar V Kind":                     "directly above a type or a constant",
		"//wire:was Old\nconst _ Kind = 1":               "directly above a type or a constant",
		"//wire:was Old\nconst (B Kind = 1; C Kind = 2)": "directly above a type or a constant",
		"type M struct {\n//wire:was Old\nF int }":       `p.go:3: "//wire:was Old": this has no effect`,
		"type N struct {\nF int //wire:was Old\n}":       `a field takes the tag wire:"was=OldName"`,
		"//wire:was Old" + route + message + "\n//wire:was Old\n//wire:message 2 2\ntype N struct{}": "p.go:5: N: the message M is or was called Old too",
		"//wire:was Plain" + message + "\n//wire:union 1=M 2=Plain\ntype U interface{}":              "p.go:2: M: the variant Plain is or was called Plain too",
	} {
		t.Run(declaration, func(t *testing.T) { refused(t, files{"p.go": "package p\n" + declaration + others}, "", want) })
	}
	// Two messages cannot trade names, even if both say so.
	traded := named.edited(t, "type Inspect", "//wire:was Inspect\ntype Drop", "type Drop", "//wire:was Drop\ntype Inspect")
	refused(t, traded, "", "Drop: the message Inspect is or was called Inspect too", "Inspect: the message Drop is or was called Drop too")
}
