package released

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/newer"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/older"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

const (
	root    = "../../../.."
	vectors = root + "/testdata/d6cb0cb"
)

// version is one version of the recorded protocol, as today's wiregen generates it.
type version struct {
	name     string // of its package
	protocol *message.Protocol
	lacks    []string // the recorded fields that it does not have

	newRealmReplica, newTerrainReplica func() applier
	newClient                          func(got chan<- any) client
	newServer                          func(got chan<- any) server
}

var versions = []version{
	{
		name:              "realm",
		protocol:          realm.Protocol,
		newRealmReplica:   newApplier[realm.Realm],
		newTerrainReplica: newApplier[realm.Terrain],
		newClient:         clientOf[realm.Say, realm.Buy, realm.Realm](realm.Protocol),
		newServer:         serverOf[realm.Say, realm.Buy](realm.Protocol),
	},
	{
		name:              "older",
		protocol:          older.Protocol,
		lacks:             []string{"Shout", "Note", "Weather", "Season", "Shield", "Buffs", "Label", "Motto", "Author", "Rune"},
		newRealmReplica:   newApplier[older.Realm],
		newTerrainReplica: newApplier[older.Terrain],
		newClient:         clientOf[older.Say, older.Buy, older.Realm](older.Protocol),
		newServer:         serverOf[older.Say, older.Buy](older.Protocol),
	},
	{
		name:              "newer",
		protocol:          newer.Protocol,
		newRealmReplica:   newApplier[newer.Realm],
		newTerrainReplica: newApplier[newer.Terrain],
		newClient:         clientOf[newer.Say, newer.Buy, newer.Realm](newer.Protocol),
		newServer:         serverOf[newer.Say, newer.Buy](newer.Protocol),
	},
}

func forEachVersion(t *testing.T, test func(*testing.T, version)) {
	for _, v := range versions {
		t.Run(v.name, func(t *testing.T) { test(t, v) })
	}
}

// sees returns what this version reads of a described value.
func (v version) sees(value any) any {
	return withoutFields(value, func(name string, _ any) bool { return slices.Contains(v.lacks, name) })
}

// withoutFields copies a described value, less the fields at any depth that drop picks.
func withoutFields(value any, drop func(name string, value any) bool) any {
	switch value := value.(type) {
	case []any:
		elements := []any{}
		for _, element := range value {
			elements = append(elements, withoutFields(element, drop))
		}
		return elements
	case map[string]any:
		if inner, ok := value["$value"]; ok { // how wiredump shows a list or map beside its unknown extensions
			return withoutFields(inner, drop)
		}
		fields := map[string]any{}
		for name, field := range value {
			kept := withoutFields(field, drop)
			if !drop(name, kept) {
				fields[name] = kept
			}
		}
		return fields
	}
	return value
}

// load reads the recording of that name.
func load(t *testing.T, name string) []Record {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(vectors, name+".jsonl"))
	wiretest.NoError(t, err)
	records := parseLines[Record](t, text)
	if len(records) == 0 {
		t.Fatalf("the recording %s is empty", name)
	}
	return records
}

func parseLines[T any](t *testing.T, text []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(text) {
		var v T
		wiretest.NoError(t, json.Unmarshal(line, &v))
		values = append(values, v)
	}
	return values
}

func (r Record) message(t *testing.T) message.Message {
	t.Helper()
	b, err := hex.DecodeString(r.Hex)
	wiretest.NoError(t, err)
	return message.Message{Class: b[0], Flag: b[1], Content: b[message.HeaderLen:]}
}

// run runs a program in dir, and returns its standard output. The test ends if it fails.
func run(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return stdout
}

// build compiles a command of the module in dir, and returns the program's path.
func build(t *testing.T, dir, command string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program.exe")
	run(t, dir, "go", "build", "-trimpath", "-o", program, command)
	return program
}
