package schema_test

import (
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

func vector(t wiretest.TB, name string) string {
	text, err := os.ReadFile("../../testdata/" + name)
	wiretest.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

func hexVector(t wiretest.TB, name string) string {
	data, err := hex.DecodeString(strings.Join(strings.Fields(vector(t, name)), ""))
	wiretest.NoError(t, err)
	return string(data)
}

// shipped returns a wire.json of the first version of that format.
func shipped(t wiretest.TB) string { return vector(t, "wire.json") }

// parseExactly parses text, and checks that nothing of it is lost.
func parseExactly(t wiretest.TB, text string) *schema.Protocol {
	p, err := schema.Parse([]byte(text))
	wiretest.NoError(t, err)
	again, err := p.JSON()
	wiretest.NoError(t, err)
	wiretest.Equal(t, text, string(again))
	return p
}

// Clients keep their fingerprints for good, and teams keep their wire.json.
func TestShippedSchemaKeepsItsMeaning(t *testing.T) {
	first, renamed := parseExactly(t, shipped(t)), parseExactly(t, vector(t, "wire-was.json"))
	wiretest.Equal(t, nil, schema.Compare(first, renamed))

	fingerprints := []string{hexVector(t, "fingerprint.hex"), hexVector(t, "fingerprint-names.hex"), hexVector(t, "fingerprint-was.hex")}
	wiretest.Equal(t, fingerprints, []string{first.LegacyFingerprint(), first.Fingerprint(), renamed.Fingerprint()})
	for _, ours := range fingerprints {
		for _, theirs := range fingerprints {
			wiretest.NoError(t, (&message.Protocol{Fingerprint: ours}).Check(theirs))
		}
	}
}

func TestShippedRecursiveSchemaKeepsItsFingerprint(t *testing.T) {
	p := parseExactly(t, vector(t, "wire-lasting.json"))
	wiretest.Equal(t, hexVector(t, "fingerprint-lasting.hex"), p.Fingerprint())
}

// A wire.json of commit d6cb0cb has the names of types, and its fingerprints do not
// hold a number to them.
func TestOnlyLegacyFingerprintsPassARenameWithNoWas(t *testing.T) {
	first := parseExactly(t, shipped(t))
	for what, rename := range map[string]func(*schema.Protocol){
		"a message": func(p *schema.Protocol) { p.Messages[0].Name = "Other" },
		"a reply":   func(p *schema.Protocol) { p.Messages[slices.IndexFunc(p.Messages, isCall)].Reply.Name = "Other" },
		"a variant": func(p *schema.Protocol) { p.Unions[0].Variants[0].Name = "Other" },
	} {
		t.Run(what, func(t *testing.T) {
			next := parseExactly(t, shipped(t))
			rename(next)
			wiretest.Equal(t, 1, len(schema.Compare(first, next)))

			today, released := &message.Protocol{Fingerprint: next.Fingerprint()}, &message.Protocol{Fingerprint: hexVector(t, "fingerprint.hex")}
			wiretest.ErrorIs(t, today.Check(first.Fingerprint()), message.ErrIncompatible)
			wiretest.NoError(t, today.Check(released.Fingerprint))
			wiretest.NoError(t, released.Check(today.Fingerprint))
		})
	}
}

func isCall(m *schema.Message) bool { return m.Role == schema.RoleCall }

func TestBadSchemas(t *testing.T) {
	withType := func(of string) string {
		return `"structs": [{"id": "A", "fields": [{"name": "F", "type": ` + of + `}]}]`
	}
	for body, want := range map[string]string{
		`"messages": [null]`:                                                                   "a message has no name",
		`"structs": [{"id": "A"}, {"id": "A"}]`:                                                `struct "A" is described twice`,
		`"structs": [{"id": "A", "fields": [null]}]`:                                           "null field",
		`"messages": [{"name": "M", "role": "event"}]`:                                         `unknown role "event"`,
		`"messages": [{"name": "M", "role": "message"}]`:                                       `there is no struct ""`,
		`"messages": [{"name": "M", "role": "call", "struct": "A"}], "structs": [{"id": "A"}]`: "names another message as its reply",
		withType(`null`):                                                "a type is missing",
		withType(`{"kind": "list"}`):                                    "a type is missing",
		withType(`{"kind": "struct", "name": "A"}`):                     "recursive",
		withType(`{"kind": "struct", "name": "B"}`):                     `there is no struct "B"`,
		withType(`{"kind": "union", "name": "U"}`):                      `there is no union "U"`,
		withType(`{"kind": "struct", "name": "B", "encoding": "body"}`): `there is no struct "B"`,
		`"unions": [{"name": "U", "variants": [{"number": 1, "struct": "B"}]}], ` + withType(`{"kind": "union", "name": "U"}`): `there is no struct "B"`,
		`"unions": [{"name": "U", "variants": [{}]}], ` + withType(`{"kind": "union", "name": "U"}`):                           "no number",
		withType(`{"kind": "int8", "name": "E"}`):              `there is no enum "E"`,
		withType(`{"kind": "bool", "encoding": "varint"}`):     `a bool cannot have the encoding "varint"`,
		withType(`{"kind": "bytes", "count": "cstring"}`):      `cannot have the count "cstring"`,
		withType(`{"kind": "float32", "encoding": "step"}`):    "has a step above 0",
		withType(`{"kind": "string", "max": -1}`):              "out of range",
		withType(`{"kind": "bool", "elem": {"kind": "bool"}}`): "cannot have that key or elem",
	} {
		if _, err := schema.Parse([]byte(`{"wiregen": 1, ` + body + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(shipped(f))
	f.Add(vector(f, "wire-was.json"))
	f.Add(vector(f, "wire-lasting.json"))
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
