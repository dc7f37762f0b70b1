package main

import "testing"

func TestTypeScriptFiles(t *testing.T) {
	dir := files{"go.mod": "module p\n", "p.go": "package p\n\n//wire:message 1 2\ntype Move struct{ X int }\n"}.write(t)
	mustGenerate(t, dir, "-ts web/net/messages.ts")
	written := readFiles(t, dir)
	contains(t, written["web/net/messages.ts"], `from "./gamewire.js"`, "export const Move: $.Message<Move>")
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
