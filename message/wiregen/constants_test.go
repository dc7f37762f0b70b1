package main

import (
	"strings"
	"testing"
)

var enums = files{
	"go.mod":     "module game\n",
	"other/a.go": "package other\ntype Tier uint8\nconst ( low Tier = iota; high )\ntype Side uint8\nconst ( Left Side = iota; up; down )",
	"p.go": `package p
import "game/other"
type State uint8
const (
	Idle State = iota
	walking
	running
	_
	Dead
	stateCount
)
const lastState = Dead
type Mask uint8
const ( Red Mask = 1; Blue Mask = 2; all = (Red | Blue) )
type mood uint8
const ( calm mood = iota; angry )
//wire:message 1 1
type M struct {
	S State; K Mask; M mood; Side other.Side
	Tiers map[other.Tier]bool 'wire:"ext=1"'
}
//wire:message 1 2
type Rank struct{ Tiers []other.Tier }
` + generateLine + "\n",
}

func TestUnexportedConstantsKeepTheirValues(t *testing.T) {
	checkChanges(t, enums, map[string]change{
		"traded":              {[]string{"walking", "running", "running", "walking"}, "M.S: the constant walking was 1, and is now 2", "a constant in M"},
		"another value":       {[]string{"running\n\t_", "_\n\trunning"}, "the constant running was 2, and is now 3", "a constant in M"},
		"value used again":    {[]string{"walking", "flying"}, "the constant walking was removed or renamed", "//wire:was"},
		"none is exported":    {[]string{"calm", "angry", "angry", "calm"}, "M.M: the constant calm was 0, and is now 1", "M"},
		"hidden and traded":   {[]string{"calm", "angry", "angry", "calm; Glad"}, "the constant calm was 0, and is now 1", "M"},
		"imported":            {[]string{"up; down", "down; up"}, "M.Side: the constant up was 1, and is now 2", "a constant in M"},
		"imported, in a key":  {[]string{"low", "high", "high", "low"}, "M.Tiers[]: the constant low was 0, and is now 1", "a constant in M"},
		"imported, in a list": {[]string{"low", "high", "high", "low", "map[other.Tier]bool", "map[uint8]bool"}, "Rank.Tiers[]: the constant low was 0, and is now 1", "a constant in Rank"},
		"renamed and moved":   {[]string{"\twalking", "\t_", "\t_", "//wire:was walking\nstrolling"}, "the constant walking was 1, and is now 3", "a constant in M"},

		"a blank is named":       {edits: []string{"\t_", "\tflying"}},
		"a counter grows":        {edits: []string{"\tDead", "\tDead\n\tGone\n\tlost"}},
		"a counter is renamed":   {edits: []string{"stateCount", "Gone\nnumStates"}},
		"an alias moves":         {edits: []string{"= Dead", "= Idle"}},
		"a mask grows":           {edits: []string{"(Red | Blue)", "Red | Blue | Green; Green Mask = 4"}},
		"the first is exported":  {edits: []string{"angry", "angry; Glad", "high", "high; Top"}},
		"an exported alias":      {edits: []string{"angry", "angry; Calm = calm"}},
		"exported with was":      {edits: []string{"\twalking", "//wire:was walking\nWalking"}},
		"unexported with was":    {edits: []string{"\tDead", "//wire:was Dead\ndead", "= Dead", "= dead"}},
		"renamed with was":       {edits: []string{"\tIdle State = iota", "Still State = iota //wire:was Idle"}},
		"imported, with its was": {edits: []string{"high", "\n//wire:was high\ntall"}},
	})
}

// A counter with an unusual name passes for a constant. Its value can still be given away.
func TestACounterCanBeMadeKnownLater(t *testing.T) {
	checkChanges(t, enums.edited(t, "stateCount", "howMany"), map[string]change{
		"as it is": {[]string{"howMany", "Gone\nhowMany"}, "if it only counts the others, name it after its type, as in kindCount, and put //wire:was howMany above Gone", "M"},
		"advised":  {edits: []string{"howMany", "//wire:was howMany\nGone\nstateCount"}},
	})
}

func TestClientsDoNotGetUnexportedConstants(t *testing.T) {
	dir := enums.write(t)
	mustGenerate(t, dir, "-cs M.cs -ts m.ts")
	written := readFiles(t, dir)
	for _, name := range []string{"M.cs", "m.ts"} {
		contains(t, written[name], "Idle", "angry")
		for _, hidden := range []string{"walking", "stateCount", "enum Tier", "type Tier"} {
			if strings.Contains(written[name], hidden) {
				t.Errorf("%s has %s", name, hidden)
			}
		}
	}
	contains(t, written["wire_gen.go"], "[walking-(1)]") // so that stale code does not compile
}
