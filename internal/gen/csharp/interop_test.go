//go:build interop

package csharp

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// compile builds the project's C# and the other arguments as the command "program".
func (p project) compile(runtime string, args ...string) (said string, err error) {
	args = append([]string{"../../../.ci/csc", runtime, filepath.Join(p.dir, "program"), "-recurse:" + filepath.Join(p.dir, "*.cs")}, args...)
	out, err := exec.Command("bash", args...).CombinedOutput()
	return string(out), err
}

func (p project) mustCompile(runtime string, args ...string) {
	p.Helper()
	if said, err := p.compile(runtime, args...); err != nil {
		p.Fatalf("%v\n%s", err, said)
	}
}

func TestInteropOwnTests(t *testing.T) {
	for _, runtime := range []string{"dotnet", "mono"} {
		t.Run(runtime, func(t *testing.T) {
			p := newProject(t, nil)
			_, err := p.save(loadProtocol(t, "testdata/game"), Options{Path: "Game.cs", Namespace: "Game"})
			wiretest.NoError(t, err)
			_, err = p.save(loadProtocol(t, "testdata/game"), Options{Path: "Foreign.cs", Namespace: "Foreign"})
			wiretest.NoError(t, err)
			p.mustCompile(runtime, "-doc:"+filepath.Join(p.dir, "doc.xml"), "../../clients/csharp/test/Unit/*.cs")
			tests := exec.Command(filepath.Join(p.dir, "program"))
			tests.Env = slices.Concat(os.Environ(), p.clientEnvironment(), []string{"TZ=Asia/Tokyo"})
			if said, err := tests.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, said)
			}
		})
	}
}

func TestInteropSharedNamespaceCompiles(t *testing.T) {
	p := sharing(t)
	p.mustGenerate("b", "Assets/b/Messages.cs")
	p.mustGenerate("a", "Assets/a/Messages.cs")
	p.mustCompile("mono", "-target:library")

	p.write("geo/geo.go", strings.Replace(p.read("geo/geo.go"), "type Vec", "\n//wire:message 2 1\ntype Vec", 1))
	for _, pkg := range []string{"geo", "a", "b"} {
		p.mustGenerate(pkg, "Assets/"+pkg+"/Messages.cs")
	}
	p.mustCompile("mono", "-target:library")
}

func TestInteropAnotherRuntimeVersionDoesNotCompile(t *testing.T) {
	p := sharing(t)
	p.mustGenerate("a", "A.cs")
	p.write(RuntimeFile, strings.Replace(p.read(RuntimeFile), runtimeVersion, runtimeVersion+"0", 1))
	if said, _ := p.compile("mono", "-target:library"); !strings.Contains(said, runtimeVersion) {
		t.Errorf("the compiler said:\n%s", said)
	}
}
