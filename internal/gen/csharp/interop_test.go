//go:build interop

package csharp

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/schema"
)

// sources are C# files, by their names.
type sources map[string]string

// generated returns what wiregen writes for p, with its types in Game.cs.
func generated(t *testing.T, p *schema.Protocol) sources {
	all := sources{"Game.cs": inGame(t, p, "Game.cs").Text}
	for _, part := range Runtime(p) {
		if part.Needed {
			all[part.Name] = string(part.Text)
		}
	}
	return all
}

// compile builds a library for .NET Standard 2.1.
func (s sources) compile(t *testing.T) (said string, err error) {
	dir := t.TempDir()
	for name, text := range s {
		wiretest.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	out, err := exec.Command("bash", "../../../.ci/csc", "netstandard", filepath.Join(dir, "library"), filepath.Join(dir, "*.cs")).CombinedOutput()
	return string(out), err
}

func (s sources) mustCompile(t *testing.T) {
	t.Helper()
	if said, err := s.compile(t); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

func TestInteropAProtocolCompilesWithOnlyItsParts(t *testing.T) {
	plain := protocolOf(t, move)
	plain.Messages[0].Role = schema.RoleContent
	for want, p := range map[string]*schema.Protocol{
		"Game.cs Gamewire.cs": plain,
		"Game.cs Gamewire.Connection.cs Gamewire.cs Gamewire.jslib":                       protocolOf(t, move),
		"Game.cs Gamewire.Connection.cs Gamewire.Snapshots.cs Gamewire.cs Gamewire.jslib": protocolOf(t, "//wire:snapshot 1 1\ntype World struct{ N int8 }"),
	} {
		files := generated(t, p)
		wiretest.Equal(t, strings.Fields(want), slices.Sorted(maps.Keys(files)))
		files.mustCompile(t)
	}
}

func TestInteropSharedNamespaceCompiles(t *testing.T) {
	files := generated(t, protocolOf(t, move))
	files["Other.cs"] = inGame(t, protocolOf(t, chat), "Game.cs", Neighbour{"Game.cs", files["Game.cs"]}).Text
	files.mustCompile(t)
}

func TestInteropAnotherRuntimeVersionDoesNotCompile(t *testing.T) {
	files := generated(t, protocolOf(t, move))
	files["Gamewire.cs"] = strings.Replace(files["Gamewire.cs"], runtimeVersion, runtimeVersion+"0", 1)
	if said, _ := files.compile(t); !strings.Contains(said, runtimeVersion) {
		t.Errorf("the compiler said:\n%s", said)
	}
}

func TestInteropMisuseOfTheClientDoesNotCompile(t *testing.T) {
	statements := []struct {
		code     string
		compiles bool
	}{
		{"c.Send(new Chat());", true},
		{"c.On<Chat>(m => { });", true},
		{"Task<Answer> t = c.CallAsync(new Ask());", true},
		{"c.Send(new Ask());", false},
		{"c.Send(new Answer());", false},
		{"c.On<Ask>(m => { });", false},
		{"c.OnBorrowed<Answer>(m => { });", false},
		{"c.CallAsync(new Chat());", false},
		{"Task<Chat> t = c.CallAsync(new Ask());", false},
	}
	files := generated(t, protocolOf(t, chat+"\n//wire:call 3 2 Answer\ntype Ask struct{}\ntype Answer struct{}"))
	uses := "using System.Threading.Tasks; using Game; class Uses { void All(Wire.Client c) {\n"
	for _, s := range statements {
		uses += "{ " + s.code + " }\n"
	}
	files["Uses.cs"] = uses + "} }\n"
	said, _ := files.compile(t)
	for i, s := range statements {
		refused := strings.Contains(said, fmt.Sprintf("Uses.cs(%d,", i+2))
		if refused == s.compiles {
			t.Errorf("%s should compile: %v; the compiler said:\n%s", s.code, s.compiles, said)
		}
	}
}
