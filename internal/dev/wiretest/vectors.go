package wiretest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/message"
)

// Hex is bytes that a vector file spells in hex.
type Hex []byte

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Row holds the columns that every vector file has. Embed it in a row type.
type Row struct {
	Name  string
	Wire  Hex `json:"hex"`
	Error string
}

// Cause returns the sentinel that an invalid row names.
func (r Row) Cause() error {
	return map[string]error{
		"truncated": message.ErrTruncated,
		"malformed": message.ErrMalformed,
		"too large": message.ErrTooLarge,
	}[r.Error]
}

// Vectors is one file of testdata.
type Vectors[R any] struct {
	Valid      []R
	DecodeOnly []R `json:"decode_only"`
	Invalid    []R
}

// Decodable returns the valid and the decode-only rows.
func (v Vectors[R]) Decodable() []R { return slices.Concat(v.Valid, v.DecodeOnly) }

// Load reads testdata/name.json, for a package one or two levels below the module's root.
func Load[R any](t testing.TB, name string) Vectors[R] {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "testdata", name+".json"))
	if errors.Is(err, os.ErrNotExist) {
		text, err = os.ReadFile(filepath.Join("..", "..", "testdata", name+".json"))
	}
	NoError(t, err)
	var v Vectors[R]
	NoError(t, json.Unmarshal(text, &v))
	if len(v.Valid) == 0 || len(v.Invalid) == 0 {
		t.Fatalf("%s.json lacks valid or invalid rows", name)
	}
	return v
}

// Seeds returns the bytes of every row in testdata/name.json, to seed a fuzz target.
func Seeds(t testing.TB, name string) [][]byte {
	t.Helper()
	v := Load[Row](t, name)
	var seeds [][]byte
	for _, row := range append(v.Decodable(), v.Invalid...) {
		seeds = append(seeds, row.Wire)
	}
	return seeds
}
