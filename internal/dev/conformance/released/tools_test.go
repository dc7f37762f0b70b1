package released

import (
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestTheRecordedFingerprintIsCompatible(t *testing.T) {
	text, err := os.ReadFile(vectors + "/fingerprint.hex")
	wiretest.NoError(t, err)
	recorded, err := hex.DecodeString(strings.TrimSpace(string(text)))
	wiretest.NoError(t, err)
	forEachVersion(t, func(t *testing.T, v version) {
		wiretest.NoError(t, v.protocol.Check(string(recorded)))
	})
}

func TestWiregenComparesWithTheRecordedSchema(t *testing.T) {
	wiregen := build(t, root, "./message/wiregen")
	forEachVersion(t, func(t *testing.T, v version) {
		cmd := exec.CommandContext(t.Context(), wiregen, "-against", filepath.Join("..", vectors, "wire.json"))
		cmd.Dir = v.name
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("wiregen ended with %v:\n%s", err, output)
		}
		// A removed extension gets a note, so each of these shows that the file was read whole.
		for _, field := range v.lacks {
			if !strings.Contains(string(output), field) {
				t.Errorf("the removal of %s is not listed:\n%s", field, output)
			}
		}
	})
}

// dumped is a line of wiredump -json.
type dumped struct {
	Name   string
	Seq    uint32
	Fields any
}

func TestWiredumpShowsTheRecordings(t *testing.T) {
	wiredump := build(t, root, "./examples/wiredump")
	check := func(t *testing.T, schema string, v version) {
		for _, name := range []string{"changes", "plain", "padded", "conversation"} {
			records := load(t, name)
			lines := parseLines[dumped](t, run(t, ".", wiredump, "-schema", schema, "-hex", "-json", saveCapture(t, records)))
			wiretest.Equal(t, len(records), len(lines))
			for i, record := range records {
				want := dumped{Name: record.Name, Seq: record.Seq, Fields: withoutFields(v.sees(record.Value), isBlank)}
				got := lines[i]
				got.Fields = withoutFields(got.Fields, isBlank)
				if record.Value == nil { // a control message
					got.Fields = nil
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("%s, line %d, -want +got:\n%s", name, i+1, diff)
				}
			}
		}
	}
	t.Run("the recorded schema", func(t *testing.T) { check(t, vectors+"/wire.json", version{}) })
	forEachVersion(t, func(t *testing.T, v version) { check(t, v.name+"/wire.json", v) })
}

// saveCapture writes the records' bytes in hex, and returns the file's path.
func saveCapture(t *testing.T, records []Record) string {
	var text []byte
	for _, record := range records {
		text = append(text, record.Hex+"\n"...)
	}
	path := filepath.Join(t.TempDir(), "capture.hex")
	wiretest.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// isBlank picks the fields that wiredump shows and Describe does not: unknown extensions, and
// the zero value of each type.
func isBlank(name string, value any) bool {
	if strings.HasPrefix(name, "$ext") {
		return true
	}
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, func(element any) bool { return element != 0.0 })
	case map[string]any:
		return len(value) == 0
	}
	return slices.Contains([]any{nil, false, 0.0, "", "0", "0s", "Calm", "0001-01-01T00:00:00Z"}, value)
}
