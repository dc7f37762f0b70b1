package doccheck

import (
	"go/parser"
	"go/token"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// People vendor this library, and only those who import stream/ws may get another module
// with it. (stream/webtransport is a module of its own.) Every file is read, so the rule holds on every platform.
func TestOnlyWebSocketsNeedAnotherModule(t *testing.T) {
	const module = "github.com/gamewire/gamewire/"
	within := func(name string, dirs ...string) bool {
		for _, dir := range dirs {
			if strings.HasPrefix(name+"/", dir+"/") {
				return true
			}
		}
		return false
	}
	forTests := []string{"internal/dev/wiretest", "internal/dev/bench", "internal/dev/conformance"}
	for name, text := range files(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || within(name, forTests...) || within(name, "stream/webtransport") || strings.Contains(name, "testdata/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		wiretest.NoError(t, err)
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			wiretest.NoError(t, err)
			host, _, _ := strings.Cut(imported, "/")
			switch own, isOwn := strings.CutPrefix(imported, module); {
			case !strings.Contains(host, "."): // the standard library
			case imported == "github.com/coder/websocket" && path.Dir(name) == "stream/ws":
			case own == "stream/ws" && within(name, "examples", "internal/dev/soak"):
			case isOwn && !within(own, "stream/ws", "stream/webtransport") && !within(own, forTests...):
			default:
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

// Go's crypto packages add to the size and the start-up of a program that only frames messages.
func TestTheCoreImportsNoCrypto(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "./message", "./message/snapshot", "./message/wiregen/wire", "./stream", "./batch", "./frame")
	list.Dir = "../../.."
	packages, err := list.Output()
	wiretest.NoError(t, err)
	files(t, ".go") // so that the go command runs this test again when any of them changes
	for name := range strings.FieldsSeq(string(packages)) {
		if strings.HasPrefix(name, "crypto") {
			t.Fatalf("the core imports %s", name)
		}
	}
}
