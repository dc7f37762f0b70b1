package shapes_test

import (
	"encoding"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// These tests reach package wire through generated code, which is its one user.

func roundTrip[T encoding.BinaryMarshaler, P interface {
	*T
	encoding.BinaryUnmarshaler
}](t *testing.T, sent T) (got T) {
	t.Helper()
	data, err := sent.MarshalBinary()
	wiretest.NoError(t, err)
	wiretest.NoError(t, P(&got).UnmarshalBinary(data))
	return got
}

func TestValuesSurvive(t *testing.T) {
	numbers := shapes.Numbers{Bool: true, Int8: -2, Int16: -3, Uint32: 1 << 31, Int64: -1 << 40, Float32: 1.5, Float64: -0.1}
	wiretest.Equal(t, numbers, roundTrip(t, numbers))
	texts := shapes.Texts{Short: "a", Medium: "bc", Long: "def", Fixed: "ghij", Name: "k"}
	wiretest.Equal(t, texts, roundTrip(t, texts))
	level := shapes.Level(-7)
	extended := shapes.Extended{Rule: 7, Motto: "m", Level: &level}
	wiretest.Equal(t, extended, roundTrip(t, extended))
	wiretest.Equal(t, shapes.Levels{1, -2}, roundTrip(t, shapes.Lists{Levels: shapes.Levels{1, -2}}).Levels)
}

func TestDecodingErrors(t *testing.T) {
	for input, want := range map[string]string{
		"05 61":               "Extended.Title at byte 0: count 5 needs 5 bytes but only 1 are left",
		"00":                  "Extended.Password at byte 1: required extension 1 is missing",
		"00 010d0161":         "Extended.Password at byte 1: extension 1: holds 1 bytes, not 20",
		"00 636300 02030107":  "Extended.Rule at byte 4: extension 2: holds int8, not uint8",
		"00 030c00 030c00":    "Extended.Motto at byte 4: extension 3: the ID comes twice",
		"00 030c00 630c05 61": "Extended at byte 4: 4 bytes are left over, as if the sender declared other fields; read as an extension, count 5 needs 5 bytes but only 1 are left",
	} {
		data, err := hex.DecodeString(strings.ReplaceAll(input, " ", ""))
		wiretest.NoError(t, err)
		wiretest.Equal(t, "message: "+want, fmt.Sprint(new(shapes.Extended).UnmarshalBinary(data)))
	}
}

func TestEncodingErrors(t *testing.T) {
	huge := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 2048)
	for want, v := range map[string]encoding.BinaryMarshaler{
		"Texts.Tag at byte 29: length 5 is over the field's limit of 4":                     shapes.Texts{Tag: "12345"},
		"Texts.Tag at byte 29: string has a zero byte at index 0, which would end it early": shapes.Texts{Tag: "\x00"},
		"Lists at byte 0: no message can hold 2147489832 bytes of content":                  shapes.Lists{Words: [][]string{huge}},
	} {
		_, err := v.MarshalBinary()
		wiretest.Equal(t, "message: "+want, fmt.Sprint(err))
	}
}
