package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	wiretest.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

// Every release plays with every earlier one, and the page shows what -against says of the one before.
func TestTheManualsFiveReleases(t *testing.T) {
	page := readText(t, "../../docs/releases.md")
	source := files{}
	var earlier []*message.Protocol
	for n := 1; n <= 5; n++ {
		source["p.go"] = strings.Replace(readText(t, fmt.Sprintf("testdata/releases/v%d/loot.go", n)), "package loot", "package p", 1)
		text, protocol := version(t, source["p.go"])
		dir := source.write(t)
		for i, old := range earlier {
			wiretest.NoError(t, protocol.Check(old.Fingerprint))
			said, status := wiregen(dir, fmt.Sprintf("-against v%d.json", i+1))
			wiretest.Equal(t, 0, status)
			for line := range strings.Lines(said) {
				if i == n-2 && !strings.Contains(line, "in C#") {
					contains(t, page, line)
				}
			}
		}
		source[fmt.Sprintf("v%d.json", n)] = text
		earlier = append(earlier, protocol)
	}
}
