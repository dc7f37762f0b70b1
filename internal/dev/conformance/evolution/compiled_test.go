package evolution

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/gen/golang"
)

const internalPath = "github.com/gamewire/gamewire/internal/dev/conformance"

// driver holds each version's generated code to the model, and then lets the two
// versions read each other.
const driver = `package main

import (
	"errors"
	"fmt"
	"log"
	"slices"

	next "` + internalPath + `/evolution/drawn/next"
	old "` + internalPath + `/evolution/drawn/old"
	"` + internalPath + `/model"
)

func main() {
	err := errors.Join(old.Protocol.Check(next.Protocol.Fingerprint), next.Protocol.Check(old.Protocol.Fingerprint))
	d := model.Seeded(1)
	for round := 0; round < 30 && err == nil; round++ {
		for i, before := range old.Messages {
			at := slices.Index(next.Declarations, old.Declarations[i])
			if at < 0 {
				continue
			}
			after := next.Messages[at]
			err = errors.Join(err, before.Check(d), after.Check(d),
				before.CheckReadBy(after, d.Value(before.Type)), after.CheckReadBy(before, d.Value(after.Type)))
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print("checked ", len(old.Messages))
}
`

// modelSource returns a Go file that lists p's messages for the driver, and then the others.
// Its Declarations tell which message of another version is the same one.
func (p *protocol) modelSource(others ...string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "package protocol\n\nimport (\n\"reflect\"\n%q\n)\n\nvar _ reflect.Type\n\nvar Messages = model.Unions{\n", internalPath+"/model")
	for _, d := range p.declarations {
		if d.sort == unionSort {
			fmt.Fprintf(&b, "reflect.TypeFor[%s](): {", d.name)
			for _, v := range d.variants {
				fmt.Fprintf(&b, "%d: *new(%s), ", v.number, p.declarations[v.content].name)
			}
			b.WriteString("},\n")
		}
	}
	b.WriteString("}.Messages(")
	for _, i := range p.contents() {
		fmt.Fprintf(&b, "&%s{}, ", p.declarations[i].name)
	}
	for _, name := range others {
		fmt.Fprintf(&b, "&%s{}, ", name)
	}
	declarations := p.contents()
	for i := range others {
		declarations = append(declarations, -1-i)
	}
	return b.String() + fmt.Sprintf(")\n\nvar Declarations = %#v\n", declarations)
}

// A build has files that seem to lie below this package, and so may import the model.
type build struct {
	t       *testing.T
	dir     string
	Replace map[string]string // as the go command's -overlay wants it
}

func (b *build) add(name, text string) {
	seeming, err := filepath.Abs(filepath.Join("drawn", name))
	wiretest.NoError(b.t, err)
	b.Replace[seeming] = filepath.Join(b.dir, fmt.Sprint(len(b.Replace)))
	wiretest.NoError(b.t, os.WriteFile(b.Replace[seeming], []byte(text), 0o666))
}

func (b *build) addVersion(name string, v version, otherMessages ...string) {
	code, err := golang.Generate(v.loaded, golang.Options{Header: "// Generated.", Prefix: "wireGen", Declaration: func(string) string { return "" }})
	wiretest.NoError(b.t, err)
	b.add(name+"/protocol.go", v.source())
	b.add(name+"/wire_gen.go", string(code))
	b.add(name+"/model.go", v.modelSource(otherMessages...))
}

// overlay returns the path of the file to give to the go command.
func (b *build) overlay() string {
	text, err := json.Marshal(b)
	wiretest.NoError(b.t, err)
	path := filepath.Join(b.dir, "overlay.json")
	wiretest.NoError(b.t, os.WriteFile(path, text, 0o666))
	return path
}

// One large protocol with many edits needs only two packages to be compiled. Set
// -rapid.seed to try another.
func TestGeneratedVersionsReadEachOther(t *testing.T) {
	a := drawProtocol(model.Seeded(seed()), 8, 5, true)
	a.addAwkwardMessage()
	grown, edits := a.grow(40)
	old, next := loadVersion(t, t.TempDir(), a.protocol), loadVersion(t, t.TempDir(), grown.protocol)
	wiretest.Equal(t, nil, breakingChanges(t, old, next))

	b := &build{t, t.TempDir(), map[string]string{}}
	b.add("main.go", driver)
	b.addVersion("old", old)
	b.addVersion("next", next)

	output, err := exec.CommandContext(t.Context(), "go", "run", "-overlay", b.overlay(), internalPath+"/evolution/drawn").CombinedOutput()
	if want := fmt.Sprint("checked ", len(a.contents())); err != nil || !strings.HasSuffix(string(output), want) {
		t.Fatalf("%v: %.6000s\nedits: %s\n\n%s\n%s", err, output, strings.Join(edits, "; "), old.source(), next.source())
	}
}

// seed returns the value of -rapid.seed, or 1 if it is not set.
func seed() uint64 { return max(flag.Lookup("rapid.seed").Value.(flag.Getter).Get().(uint64), 1) }
