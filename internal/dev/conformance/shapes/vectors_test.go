package shapes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	msg "github.com/gamewire/gamewire/message"
)

// A vector is a row of declared.json or released.json. A row of values.json has a
// Type in the place of a Message.
type vector struct {
	wiretest.Row
	Message, Type, Value, Field string
	Offset                      int64
}

func loadVectors(t *testing.T, name string) (vectors wiretest.Vectors[vector]) {
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "testdata", name+".json"))
	wiretest.NoError(t, err)
	wiretest.NoError(t, json.Unmarshal(text, &vectors))
	if len(vectors.Valid) == 0 {
		t.Fatalf("%s.json has no valid row", name)
	}
	return vectors
}

func (row vector) value(t *testing.T) (model.Message, model.Value) {
	m := messageNamed(t, row.Message)
	v, err := m.Parse(row.Value)
	wiretest.NoError(t, err)
	return m, v
}

func (row vector) cause() string {
	return map[string]string{"truncated": "Truncated", "malformed": "Malformed", "too large": "TooLarge", "missing": "Missing"}[row.Error]
}

func eachRow(t *testing.T, rows []vector, test func(*testing.T, vector)) {
	for _, row := range rows {
		t.Run(row.Message+" "+row.Name, func(t *testing.T) { test(t, row) })
	}
}

// The vectors hold the model to the specification, as the model holds the generated code.
func TestDeclaredVectors(t *testing.T) {
	vectors := loadVectors(t, "declared")
	eachRow(t, vectors.Valid, func(t *testing.T, row vector) {
		m, v := row.value(t)
		wiretest.Equal(t, row.Wire, bytesOf(t, m, v))
		wiretest.NoError(t, m.CheckEncoding(v))
	})
	eachRow(t, vectors.Decodable(), func(t *testing.T, row vector) {
		m := messageNamed(t, row.Message)
		v, f := m.Decode(row.Wire)
		wiretest.Equal(t, model.Fault{}, f)
		wiretest.Equal(t, row.Value, m.Format(v))
		wiretest.NoError(t, m.CheckDecoding(m.New(m.Sample()), row.Wire))
	})
	eachRow(t, vectors.Invalid, func(t *testing.T, row vector) {
		m := messageNamed(t, row.Message)
		_, f := m.Decode(row.Wire)
		wiretest.Equal(t, model.Fault{Cause: row.cause(), Field: row.Field, Offset: row.Offset}, f)
		wiretest.NoError(t, m.CheckOneFault(row.Wire))
	})
}

// valueVectors returns the rows of values.json as contents of Values, each with just
// one field set. An invalid one ends with its value.
func valueVectors(t *testing.T) wiretest.Vectors[vector] {
	vectors, fields := loadVectors(t, "values"), messageNamed(t, "Values").Fields
	for _, rows := range [][]vector{vectors.Valid, vectors.DecodeOnly, vectors.Invalid} {
		for i, row := range rows {
			before := slices.IndexFunc(fields, func(f model.Field) bool { return strings.EqualFold(f.Name, row.Type) })
			if before < 0 {
				t.Fatalf("Values has no field for %q", row.Type)
			}
			rows[i].Message, rows[i].Name, rows[i].Field, rows[i].Offset = "Values", row.Type, "Values."+fields[before].Name, int64(before+1)
			if row.Error == "malformed" && (row.Type == "uvarint32" || row.Type == "zigzag32") {
				rows[i].Error = "too large" // for a field, which a later version may have widened
			}
			rows[i].Wire = slices.Concat(make([]byte, before), []byte{1}, row.Wire)
			if row.Error == "" {
				rows[i].Wire = append(rows[i].Wire, make([]byte, len(fields)-before-1)...)
			}
		}
	}
	return vectors
}

// Package message checks what these rows mean to the methods that the model calls.
func TestValueVectors(t *testing.T) {
	vectors, m := valueVectors(t), messageNamed(t, "Values")
	eachRow(t, vectors.Decodable(), func(t *testing.T, row vector) {
		var v Values
		wiretest.NoError(t, v.UnmarshalBinary(row.Wire))
		wiretest.NoError(t, m.CheckDecoding(&v, row.Wire))
	})
	eachRow(t, vectors.Valid, func(t *testing.T, row vector) {
		var v Values
		wiretest.NoError(t, v.UnmarshalBinary(row.Wire))
		wiretest.Equal(t, row.Wire, wiretest.Encode(t, &v))
	})
	eachRow(t, vectors.Invalid, func(t *testing.T, row vector) {
		wiretest.Equal(t, model.Fault{Cause: row.cause(), Field: row.Field, Offset: row.Offset}, model.FaultOf(new(Values).UnmarshalBinary(row.Wire)))
	})
}

// byHand checks hand-written code against a generated message: it writes the same
// bytes, reads the same value, and fails cleanly wherever the packet is cut.
func byHand[T comparable](t *testing.T, want T, packet string, write func(*msg.Writer, T), read func(*msg.Reader) T) {
	var w msg.Writer
	write(&w, want)
	written, err := w.Bytes()
	wiretest.NoError(t, err)
	wiretest.Equal(t, packet, string(written))
	wiretest.Equal(t, packet, string(wiretest.Encode(t, any(&want).(model.Codec))))

	var generated T
	r, decoder := msg.NewReader(written), any(&generated).(model.Codec)
	wiretest.NoError(t, decoder.UnmarshalBinary(written))
	wiretest.Equal(t, []T{want, want}, []T{generated, read(r)})
	wiretest.NoError(t, r.Finish())
	for n := range len(written) {
		r.Reset(written[:n])
		read(r)
		wiretest.Fails(t, r.Finish(), msg.ErrTruncated)
		wiretest.Fails(t, decoder.UnmarshalBinary(written[:n]), msg.ErrTruncated)
	}
}

func TestMinecraftHandshake(t *testing.T) {
	byHand(t, Handshake{0, 761, "localhost", 25565, 1}, "\x00\xf9\x05\x09localhost\x63\xdd\x01",
		func(w *msg.Writer, h Handshake) {
			w.WriteUvarint32(uint32(h.PacketID))
			w.WriteUvarint32(uint32(h.Version))
			w.WriteString(h.Address)
			w.WriteUint16BE(h.Port)
			w.WriteUvarint32(uint32(h.Next))
		},
		func(r *msg.Reader) Handshake {
			return Handshake{int32(r.ReadUvarint32()), int32(r.ReadUvarint32()), r.ReadString(), r.ReadUint16BE(), int32(r.ReadUvarint32())}
		})
}

func TestRCONLogin(t *testing.T) {
	byHand(t, RCON{0, 3, "passwrd", ""}, "\x00\x00\x00\x00\x03\x00\x00\x00passwrd\x00\x00",
		func(w *msg.Writer, p RCON) {
			w.WriteInt32(p.ID)
			w.WriteInt32(p.Type)
			w.WriteCString(p.Body)
			w.WriteCString(p.End)
		},
		func(r *msg.Reader) RCON { return RCON{r.ReadInt32(), r.ReadInt32(), r.ReadCString(), r.ReadCString()} })
}
