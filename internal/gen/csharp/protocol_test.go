package csharp

import (
	"regexp"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestTheProtocolClassTakesAFreeName(t *testing.T) {
	p := sharing(t)
	p.write("own/p.go", "package own\n//wire:message 1 1\ntype Protocol struct{}")
	declared := regexp.MustCompile(`#region protocol: (\w+)`)
	for range 2 { // generating again must not change the names
		for _, c := range []struct{ pkg, file, want string }{
			{"a", "Assets/A.cs", "Protocol"},
			{"b", "Assets/B.cs", "PBProtocol"},
			{"own", "alone/Messages.cs", "OwnMessagesProtocol"},
		} {
			p.mustGenerate(c.pkg, c.file)
			wiretest.Equal(t, c.want, declared.FindStringSubmatch(p.read(c.file))[1])
		}
	}
}
