package main

import (
	"strings"
	"testing"
)

func TestTypeScriptFiles(t *testing.T) {
	dir := files{"go.mod": "module p\n", "p.go": "package p\n\n//wire:message 1 2\ntype Move struct{ X int }\n"}.write(t)
	mustGenerate(t, dir, "-ts web/net/messages.ts")
	written := readFiles(t, dir)
	contains(t, written["web/net/messages.ts"], `from "./gamewire.js"`, "export const Move: $.Message<Move>")
	contains(t, written["web/net/messages.js"], `from "./messages.ts"`)
	contains(t, written["web/net/gamewire.js"], `from "./gamewire.ts"`)
	contains(t, written["web/net/gamewire.ts"], "class WireError")

	for name, want := range map[string]string{"Gamewire.ts": "give -ts another name", "messages.d.ts": "a .d.ts file cannot hold"} {
		said, status := wiregen(dir, "-ts "+name)
		contains(t, said, want)
		if status == 0 || len(readFiles(t, dir)) != len(written) {
			t.Errorf("-ts %s gives status %d, or writes files", name, status)
		}
	}
}

// Three protocols, each of which needs more of the runtime than the one before.
var (
	plainProtocol    = files{"go.mod": "module p\n", "p.go": "package p\n\ntype Save struct{ X int }\n"}
	routedProtocol   = files{"go.mod": "module p\n", "p.go": "package p\n\n//wire:message 1 2\ntype Move struct{ X int }\n"}
	snapshotProtocol = files{"go.mod": "module p\n", "p.go": "package p\n\n//wire:snapshot 1 2\ntype World struct{ X int }\n"}
)

func TestTypeScriptForOneStructIsShort(t *testing.T) {
	dir := plainProtocol.write(t)
	mustGenerate(t, dir, "-type Save -ts web/save.ts")
	lines := 0
	for name, text := range readFiles(t, dir) {
		if strings.HasPrefix(name, "web/") {
			lines += strings.Count(text, "\n")
		}
	}
	if lines == 0 || lines > 1700 {
		t.Errorf("one struct brings %d lines of TypeScript", lines)
	}
}

func TestTypeScriptRuntimeHasThePartsThatItsFolderNeeds(t *testing.T) {
	runtime := ""
	for _, step := range []struct {
		protocol          files
		flags             string
		client, snapshots bool
	}{
		{plainProtocol, "-type Save", false, false},
		{routedProtocol, "", true, false},
		{plainProtocol, "-type Save", true, false},
		{snapshotProtocol, "", true, true},
		{plainProtocol, "-type Save", true, true},
	} {
		dir := step.protocol.write(t)
		files{"gamewire.ts": runtime}.writeTo(t, dir)
		mustGenerate(t, dir, step.flags+" -ts messages.ts")
		runtime = readFiles(t, dir)["gamewire.ts"]
		client := strings.Contains(runtime, "class Client")
		snapshots := strings.Contains(runtime, "class TableReplica")
		if client != step.client || snapshots != step.snapshots {
			t.Errorf("after %q, the runtime has a client: %t, and snapshots: %t", step.protocol["p.go"], client, snapshots)
		}
	}
}
