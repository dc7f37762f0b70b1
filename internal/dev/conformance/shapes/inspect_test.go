package shapes

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/inspect"
	gamewire "github.com/gamewire/gamewire/message"
)

// This file holds wiredump's decoder, which knows only wire.json, to the model: it must
// refuse the same contents, and its JSON must read back as the same value, bit for bit.

type inspector struct {
	testing.TB
	protocol  *inspect.Protocol
	constants map[string]string // each one's value, by name
}

func newInspector(t testing.TB) inspector {
	text, err := os.ReadFile("wire.json")
	wiretest.NoError(t, err)
	// A snapshot's type is tested here in its ordinary encoding, and in package worlds as a snapshot.
	protocol, err := inspect.Load([]byte(strings.ReplaceAll(string(text), `"role": "snapshot"`, `"role": "message"`)))
	wiretest.NoError(t, err)
	var declared struct {
		Enums []struct {
			Constants []struct{ Name, Value string }
		}
	}
	wiretest.NoError(t, json.Unmarshal(text, &declared))
	in := inspector{t, protocol, map[string]string{}}
	for _, enum := range declared.Enums {
		for _, c := range enum.Constants {
			in.constants[c.Name] = c.Value
		}
	}
	return in
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decodeJSON[T any](text json.RawMessage) (v T) {
	err := json.Unmarshal(text, &v)
	return must(v, err)
}

func (in inspector) check(m model.Message, content []byte) {
	in.Helper()
	want, fault := m.Decode(content)
	for _, options := range []inspect.Options{{JSON: true}, {JSON: true, Short: 1}, {Short: 2}, {Only: inspect.Names{}}} {
		line, result := in.protocol.NewConversation().NewDirection(options).AppendAs(nil, must(in.protocol.Type(m.Name)), content)
		if (result.Err != nil) != fault.Failed() || slices.ContainsFunc(line, func(b byte) bool { return b < ' ' || b > '~' }) {
			in.Fatalf("%s from %x with %+v\n got %q\nwant the fault %+v", m.Name, content, options, line, fault)
		}
		if !options.JSON {
			continue
		}
		record := decodeJSON[struct{ Fields json.RawMessage }](slices.Concat([]byte("{"), line, []byte("}")))
		if options.Short == 0 && result.Err == nil {
			if got := in.parse(m.Type, record.Fields); !got.Equal(want) {
				in.Fatalf("%s from %x\nline %s\n got %s\nwant %s", m.Name, content, line, m.Format(got), m.Format(want))
			}
		}
	}
}

// parse reads a value back from its JSON.
func (in inspector) parse(t *model.Type, text json.RawMessage) (v model.Value) {
	if text == nil || string(text) == "null" {
		return t.Zero()
	}
	type object = map[string]json.RawMessage
	word := strings.Trim(string(text), `"`)
	switch t.Kind {
	case model.Bool:
		v.Bits = map[bool]uint64{true: 1}[decodeJSON[bool](text)]
	case model.Integer:
		if value, ok := in.constants[word]; ok {
			word = value
		} else {
			wiretest.Equal(in, t.Bits == 64, text[0] == '"')
		}
		if t.Signed {
			return model.Value{Bits: uint64(must(strconv.ParseInt(word, 10, 64)))}
		}
		v.Bits = must(strconv.ParseUint(word, 10, 64))
	case model.Float:
		if bits, isNaN := strings.CutPrefix(word, "NaN("); isNaN {
			v.Bits = must(strconv.ParseUint(strings.TrimSuffix(bits, ")"), 0, 64))
		} else if x := must(strconv.ParseFloat(word, t.Bits)); t.Bits == 32 {
			v.Bits = uint64(math.Float32bits(float32(x)))
		} else {
			v.Bits = math.Float64bits(x)
		}
	case model.Time:
		v.Bits = uint64(decodeJSON[time.Time](text).UnixMicro())
	case model.Duration:
		v.Bits = uint64(must(time.ParseDuration(word)))
	case model.String:
		if text[0] == '"' {
			return model.Value{Text: decodeJSON[string](text)}
		}
		v.Text = string(decodeJSON[map[string]wiretest.Hex](text)["$hex"])
	case model.Bytes, model.ByteArray:
		v.Text = string(must(hex.DecodeString(word)))
	case model.Slice, model.Array:
		for _, element := range decodeJSON[[]json.RawMessage](text) {
			v.Items = append(v.Items, in.parse(t.Elem, element))
		}
	case model.Map:
		for _, pair := range decodeJSON[[]object](text) {
			v.Items = append(v.Items, in.parse(t.Key, pair["key"]), in.parse(t.Elem, pair["value"]))
		}
	case model.Pointer:
		v.Items = []model.Value{in.parse(t.Elem, text)}
	case model.Struct:
		members := decodeJSON[object](text)
		for _, f := range t.Fields {
			item := in.parse(f.Type, members[f.Name])
			if f.Retired { // which wiredump shows, and a decoder drops
				item = f.Type.Zero()
			}
			v.Items = append(v.Items, item)
		}
	case model.Union:
		for _, variant := range t.Variants {
			if content := decodeJSON[object](text)[variant.Type.Name]; content != nil {
				return model.Value{Bits: uint64(variant.Number), Items: []model.Value{in.parse(variant.Type, content)}}
			}
		}
	}
	return v
}

func TestInspectAgreesWithTheModel(t *testing.T) {
	in := newInspector(t)
	for _, m := range messages {
		in.check(m, bytesOf(t, m, m.Sample()))
		for seed := range uint64(15) {
			d := model.Seeded(seed)
			in.check(m, bytesOf(t, m, d.Value(m.Type)))
			in.check(m, d.Damaged(m.Type))
			in.check(m, d.Damaged(m.Type))
		}
	}
}

func TestInspectNamesTheFieldAtFault(t *testing.T) {
	in := newInspector(t)
	for _, m := range messages {
		content := bytesOf(t, m, m.Sample())
		for end := range min(len(content), 400) {
			var want, got *gamewire.Error
			wantErr := m.New(m.Zero()).UnmarshalBinary(content[:end])
			_, result := in.protocol.NewConversation().NewDirection(inspect.Options{}).AppendAs(nil, must(in.protocol.Type(m.Name)), content[:end])
			wiretest.Equal(t, errors.As(wantErr, &want), errors.As(result.Err, &got))
			// Where generated code names a whole array, the element is named too.
			if want != nil && (got.Err != want.Err || !strings.HasPrefix(got.Field, want.Field+"[") && (got.Field != want.Field || got.Offset != want.Offset)) {
				t.Fatalf("from %x\n got %v\nwant %v", content[:end], got, want)
			}
		}
	}
}

func FuzzInspect(f *testing.F) {
	in := newInspector(f)
	for i, m := range messages {
		f.Add(uint8(i), bytesOf(f, m, m.Sample()))
	}
	f.Fuzz(func(t *testing.T, pick uint8, content []byte) {
		inspector{t, in.protocol, in.constants}.check(messages[int(pick)%len(messages)], content[:min(len(content), 2048)])
	})
}
