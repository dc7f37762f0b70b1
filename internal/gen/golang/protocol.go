package golang

import (
	"encoding/hex"
	"regexp"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

var hexByte = regexp.MustCompile("..")

// protocol prints the variable that describes p's routed messages, if it has any.
func (f *file) protocol(p *schema.Protocol) {
	if !slices.ContainsFunc(p.Messages, (*schema.Message).Routed) {
		return
	}
	name := f.protocolName()
	f.line("\n// %s describes this version of the package's messages, for a peer to compare with its own.", name)
	f.line("var %s = &$message.Protocol{\nNames: map[$message.Route]string{", name)
	for _, m := range p.Messages {
		if m.Routed() {
			f.line("{Class: %d, Flag: %d}: %q,", m.Class, m.Flag, m.Name)
		}
	}
	if slices.ContainsFunc(p.Messages, func(m *schema.Message) bool { return m.Unreliable }) {
		f.line("},\nUnreliable: map[$message.Route]bool{")
	}
	for _, m := range p.Messages {
		if m.Unreliable {
			f.line("{Class: %d, Flag: %d}: true,", m.Class, m.Flag)
		}
	}
	f.line("},\nFingerprint: %s,", quoteBytes(p.Fingerprint()))
	if len(p.Includes) > 0 {
		f.line("Includes: []string{")
		for _, included := range p.Includes {
			f.line("%s,", quoteBytes(included))
		}
		f.line("},")
	}
	f.line("}")
}

func quoteBytes(text string) string {
	return `"` + hexByte.ReplaceAllString(hex.EncodeToString([]byte(text)), `\x$0`) + `"`
}

// protocolName returns the name of the variable that describes the protocol.
func (f *file) protocolName() string {
	name := "Protocol"
	for f.Declaration(name) != "" {
		name = "Wire" + name
	}
	return name
}
