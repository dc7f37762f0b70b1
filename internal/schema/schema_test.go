package schema_test

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/schema"
)

// shipped returns a wire.json of the first version of that format.
func shipped(t wiretest.TB) string {
	text, err := os.ReadFile("../../testdata/wire.json")
	wiretest.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

// Clients keep their fingerprints for good, and teams keep their wire.json.
func TestShippedSchemaKeepsItsMeaning(t *testing.T) {
	p, err := schema.Parse([]byte(shipped(t)))
	wiretest.NoError(t, err)
	again, err := p.JSON()
	wiretest.NoError(t, err)
	wiretest.Equal(t, shipped(t), string(again))

	want, err := os.ReadFile("../../testdata/fingerprint.hex")
	wiretest.NoError(t, err)
	wiretest.Equal(t, strings.Join(strings.Fields(string(want)), ""), hex.EncodeToString([]byte(p.Fingerprint())))
}

func TestBadSchemas(t *testing.T) {
	withType := func(of string) string {
		return `"structs": [{"id": "A", "fields": [{"name": "F", "type": ` + of + `}]}]`
	}
	const union = `"unions": [{"name": "U", "variants": [{"number": 1, "struct": "A"}]}], `
	for body, want := range map[string]string{
		`"messages": [null]`:                                                                   "a message has no name",
		`"structs": [{"id": "A"}, {"id": "A"}]`:                                                `struct "A" is described twice`,
		`"structs": [{"id": "A", "fields": [null]}]`:                                           "null field",
		`"messages": [{"name": "M", "role": "event"}]`:                                         `unknown role "event"`,
		`"messages": [{"name": "M", "role": "message"}]`:                                       `there is no struct ""`,
		`"messages": [{"name": "M", "role": "call", "struct": "A"}], "structs": [{"id": "A"}]`: "names another message as its reply",
		withType(`null`):                                   "a type is missing",
		withType(`{"kind": "list"}`):                       "a type is missing",
		withType(`{"kind": "struct", "name": "A"}`):        "recursive",
		withType(`{"kind": "struct", "name": "B"}`):        `there is no struct "B"`,
		withType(`{"kind": "union", "name": "U"}`):         `there is no union "U"`,
		union + withType(`{"kind": "union", "name": "U"}`): "recursive",
		`"unions": [{"name": "U", "variants": [{}]}], ` + withType(`{"kind": "union", "name": "U"}`): "no number",
		withType(`{"kind": "int8", "name": "E"}`):                                                    `there is no enum "E"`,
		withType(`{"kind": "bool", "encoding": "varint"}`):                                           `a bool cannot have the encoding "varint"`,
		withType(`{"kind": "bytes", "count": "cstring"}`):                                            `cannot have the count "cstring"`,
		withType(`{"kind": "float32", "encoding": "step"}`):                                          "has a step above 0",
		withType(`{"kind": "string", "max": -1}`):                                                    "out of range",
		withType(`{"kind": "bool", "elem": {"kind": "bool"}}`):                                       "cannot have that key or elem",
	} {
		if _, err := schema.Parse([]byte(`{"wiregen": 1, ` + body + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(shipped(f))
	good, err := schema.Parse([]byte(shipped(f)))
	wiretest.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := schema.Parse([]byte(text))
		if err != nil {
			return
		}
		schema.Compare(p, good)
		written, err := p.JSON()
		wiretest.NoError(t, err)
		again, err := schema.Parse(written)
		wiretest.NoError(t, err)
		wiretest.Equal(t, p.Fingerprint(), again.Fingerprint())
	})
}
