package main

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var values = files{"p.go": `package p
type Vec struct{ X, Y float32 }
type Ray struct{ From Vec }
type Wide struct{ A, B, C, D, E, F, G, H int64 }
//wire:message 1 1
type M struct{ R Ray; W Wide; U U }
//wire:union 1=Spot
type U interface{}
type Spot struct{ N int }
` + generateLine + "-cs M.cs\n"}

const (
	nowAClass  = " was a struct and is now a class, so assigning one no longer copies it"
	nowAStruct = " was a class and is now a struct, so assigning one now copies it"
)

func TestAChangeBetweenStructAndClassIsAnnounced(t *testing.T) {
	for name, c := range map[string]struct{ edits, want []string }{
		"a string":      {[]string{"Y float32", `Y float32; Tag string 'wire:"ext=1,optional"'`}, []string{"Vec" + nowAClass, "Ray" + nowAClass}},
		"past 64 bytes": {[]string{"H int64", `H int64; I bool 'wire:"ext=1,optional"'`}, []string{"Wide" + nowAClass}},
		"a message":     {[]string{"type Ray", "//wire:message 1 2\ntype Ray"}, []string{"Ray" + nowAClass}},
		"a variant":     {[]string{"1=Spot", "1=Spot 2=Wide"}, []string{"Wide" + nowAClass}},
		"a number":      {[]string{"Y float32", `Y float32; Z float32 'wire:"ext=1,optional"'`}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := values.write(t)
			mustGenerate(t, dir, "-cs M.cs")
			next := values.edited(t, c.edits...)
			next["old.json"] = readFiles(t, dir)["wire.json"]
			next.writeTo(t, dir)
			for _, run := range [][2]string{{"-against old.json", "note: old.json: in C#, "}, {"-cs M.cs", "note: M.cs: in C#, "}} {
				said, status := wiregen(dir, run[0])
				wiretest.Equal(t, 0, status)
				wiretest.Equal(t, len(c.want), lineCount(said))
				for _, want := range c.want {
					contains(t, said, run[1]+want)
				}
			}
			mustGenerate(t, dir, "-cs M.cs") // which has nothing more to say

			values.writeTo(t, dir)
			said, _ := wiregen(dir, "-cs M.cs")
			wiretest.Equal(t, len(c.want), lineCount(said))
			if len(c.want) > 0 {
				contains(t, said, nowAStruct)
			}
		})
	}
}

func TestAgainstSpeaksOfCSharpUnlessThereIsNone(t *testing.T) {
	oldJSON, _ := versionOf(t, values)
	grown := values.edited(t, "Wide", "Vast", "H int64", `H int64; I bool 'wire:"ext=1,optional"'`)
	grown["old.json"] = oldJSON
	for _, source := range []files{grown, grown.edited(t, generateLine+"-cs M.cs", "")} {
		said, _ := wiregen(source.write(t), "-against old.json")
		contains(t, said, "in C#, Vast"+nowAClass)
	}
	mustGenerate(t, grown.edited(t, "-cs M.cs", "-ts m.ts").write(t), "-against old.json")
}
