//go:build interop

package evolution

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen/csharp"
	"github.com/gamewire/gamewire/internal/gen/typescript"
)

// These tests draw a protocol and a later version of it, and generate both in Go and in a client's
// language. testdata/clients_test.go then checks that each client reads whatever either server
// sends, and that it can write again whatever it has read. Set -rapid.seed to try another protocol.

const root = "../../../.."

func TestInteropCSharp(t *testing.T) {
	for _, runtime := range []string{"dotnet", "mono"} {
		t.Run(runtime, func(t *testing.T) {
			checkClients(t, func(dir string, v version) string {
				text, err := csharp.File(v.loaded, csharp.Options{Path: "Drawn.cs", Header: "// Generated.", Namespace: "Drawn"})
				wiretest.NoError(t, err)
				wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "Drawn.cs"), text, 0o666))
				for _, part := range csharp.Runtime(v.loaded) {
					wiretest.NoError(t, os.WriteFile(filepath.Join(dir, part.Name), part.Text, 0o666))
				}
				program := filepath.Join(dir, "runner")
				run(t, exec.Command("bash", root+"/.ci/csc", runtime, program, dir+"/*.cs", root+"/internal/clients/csharp/test/Conformance/*.cs"))
				return program
			})
		})
	}
}

func TestInteropTypeScript(t *testing.T) {
	tools, err := filepath.Abs(root + "/internal/clients/typescript")
	wiretest.NoError(t, err)
	checkClients(t, func(dir string, v version) string {
		files := map[string][]byte{
			"gamewire.ts": typescript.Runtime(v.loaded, nil),
			"gamewire.js": typescript.Forwarder("gamewire.ts"),
		}
		files["drawn.ts"], err = typescript.File(v.loaded)
		wiretest.NoError(t, err)
		files["package.json"] = []byte(`{"type": "module"}`)
		files["runner"] = fmt.Appendf(nil, "#!/bin/sh\nexec node --import '%s/strip.js' '%[1]s/test/runner.ts' '%s/drawn.ts'\n", tools, dir)
		for name, text := range files {
			wiretest.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o777))
		}
		return filepath.Join(dir, "runner")
	})
}

// checkClients runs the test in testdata. buildRunner makes a version's runner in a new folder.
func checkClients(t *testing.T, buildRunner func(dir string, v version) string) {
	a := drawProtocol(model.Seeded(seed()), 6, 3, true)
	a.addAwkwardMessage()
	elements := a.drawElements(4)
	a.rigid = len(a.declarations)
	a.addMessage()
	narrow := &a.declarations[len(a.declarations)-1]
	narrow.fields = append(narrow.fields, a.narrowField(), a.narrowField(), a.narrowField())
	grown, _ := a.grow(35)

	b := &build{t, t.TempDir(), map[string]string{}}
	test, err := os.ReadFile("testdata/clients_test.go")
	wiretest.NoError(t, err)
	b.add("clients_test.go", string(test))
	var runners []string
	for name, p := range map[string]*protocol{"old": a.protocol, "next": grown.protocol} {
		dir := t.TempDir()
		crowds, feeds, names := crowdSources(p, elements)
		wiretest.NoError(t, os.WriteFile(filepath.Join(dir, "crowds.go"), []byte(crowds), 0o666))
		v := loadVersion(t, dir, p)
		b.addVersion(name, v, names...)
		b.add(name+"/crowds.go", crowds)
		b.add(name+"/feeds.go", feeds)
		runners = append(runners, name+"="+buildRunner(t.TempDir(), v))
	}

	program := filepath.Join(b.dir, "clients.test")
	run(t, exec.Command("go", "test", "-c", "-vet=off", "-overlay", b.overlay(), "-o", program, internalPath+"/evolution/drawn"))
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), "INTEROP_CLIENTS="+strings.Join(runners, " "))
	run(t, cmd)
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %.8000s", err, output)
	}
}

// drawElements returns types to make crowds of. Half are lists and maps, since an empty one takes
// a byte on the wire and far more in a client.
func (a author) drawElements(n int) (elements []expression) {
	for i := range n {
		e := a.expression(len(a.declarations), 1)
		switch i % 4 {
		case 0:
			elements = append(elements, expression{word: "[]", elem: &e})
		case 1:
			elements = append(elements, expression{word: "map", key: &expression{word: "int8"}, elem: &e})
		default:
			elements = append(elements, expression{declared: model.OneOf(a.Drawer, a.before(len(a.declarations), structSort)...)})
		}
	}
	return elements
}

// crowdSources returns a Go file with a message and a snapshot that hold many of each element,
// another that lists the snapshots' feeds, and the names of those types.
func crowdSources(p *protocol, elements []expression) (crowds, feeds string, names []string) {
	crowds = "package protocol\n\nimport \"time\"\n\nvar _ time.Time\n"
	feeds = fmt.Sprintf("package protocol\n\nimport %q\n\nvar Feeds = map[string]func() runner.Feed{\n", internalPath+"/runner")
	for i, e := range elements {
		crowds += fmt.Sprintf(`
//wire:message 2 %[1]d
type Crowd%[1]d struct{ All []%[2]s }

//wire:snapshot 3 %[1]d
type World%[1]d struct{ Rows []Row%[1]d }

type Row%[1]d struct {
	ID    uint32 %[3]s
	Value %[2]s
}
`, i, p.spell(e), "`wire:\"key\"`")
		feeds += fmt.Sprintf("\"World%d\": runner.NewFeed[World%[1]d],\n", i)
		names = append(names, fmt.Sprint("Crowd", i), fmt.Sprint("World", i))
	}
	return crowds, feeds + "}\n", names
}
