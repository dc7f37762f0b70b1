package message_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

// A sample is one value, ready to be written and to be checked when read.
type sample struct {
	write func(*message.Writer)
	check func(wiretest.TB, *message.Reader)
}

// A valueType hides its Go type, so that one table holds them all.
type valueType struct {
	name     string
	parse    func(wiretest.TB, string) sample
	draw     func(*rapid.T) sample
	readZero func(*message.Reader) bool // reads a value and says whether it is zero
}

func newType[T comparable](name string, read func(*message.Reader) T, write func(*message.Writer, T), parse func(string) (T, error), gen *rapid.Generator[T]) valueType {
	of := func(v T) sample {
		return sample{
			func(w *message.Writer) { write(w, v) },
			func(t wiretest.TB, r *message.Reader) { t.Helper(); wiretest.Equal(t, v, read(r)) },
		}
	}
	return valueType{
		name,
		func(t wiretest.TB, text string) sample {
			v, err := parse(text)
			wiretest.NoError(t, err)
			return of(v)
		},
		func(t *rapid.T) sample { return of(gen.Draw(t, name)) },
		func(r *message.Reader) bool { var zero T; return read(r) == zero },
	}
}

func signed[T int | int8 | int16 | int32 | int64](text string) (T, error) {
	v, err := strconv.ParseInt(text, 10, 64)
	return T(v), err
}

func unsigned[T uint8 | uint16 | uint32 | uint64](text string) (T, error) {
	v, err := strconv.ParseUint(text, 10, 64)
	return T(v), err
}

func asIs(text string) (string, error) { return text, nil }

func text(limit int) *rapid.Generator[string] {
	return rapid.Map(wiretest.Bytes(limit), func(b []byte) string { return string(b) })
}

type (
	reader = message.Reader
	writer = message.Writer
)

// Floats go by their bits, so that NaNs and negative zero count.
var valueTypes = []valueType{
	newType("bool", (*reader).ReadBool, (*writer).WriteBool, strconv.ParseBool, rapid.Bool()),
	newType("uint8", (*reader).ReadUint8, (*writer).WriteUint8, unsigned, rapid.Uint8()),
	newType("uint16", (*reader).ReadUint16, (*writer).WriteUint16, unsigned, rapid.Uint16()),
	newType("uint32", (*reader).ReadUint32, (*writer).WriteUint32, unsigned, rapid.Uint32()),
	newType("uint64", (*reader).ReadUint64, (*writer).WriteUint64, unsigned, rapid.Uint64()),
	newType("int8", (*reader).ReadInt8, (*writer).WriteInt8, signed, rapid.Int8()),
	newType("int16", (*reader).ReadInt16, (*writer).WriteInt16, signed, rapid.Int16()),
	newType("int32", (*reader).ReadInt32, (*writer).WriteInt32, signed, rapid.Int32()),
	newType("int32", (*reader).ReadInt, (*writer).WriteInt, signed, rapid.IntRange(math.MinInt32, math.MaxInt32)),
	newType("int64", (*reader).ReadInt64, (*writer).WriteInt64, signed, rapid.Int64()),
	newType("uvarint32", (*reader).ReadUvarint32, (*writer).WriteUvarint32, unsigned, rapid.Uint32()),
	newType("uvarint64", (*reader).ReadUvarint64, (*writer).WriteUvarint64, unsigned, rapid.Uint64()),
	newType("float32",
		func(r *reader) uint32 { return math.Float32bits(r.ReadFloat32()) },
		func(w *writer, v uint32) { w.WriteFloat32(math.Float32frombits(v)) },
		func(text string) (uint32, error) {
			v, err := strconv.ParseFloat(text, 32)
			return math.Float32bits(float32(v)), err
		}, rapid.OneOf(rapid.Uint32(), rapid.Uint32Min(0xff80_0000))),
	newType("float64",
		func(r *reader) uint64 { return math.Float64bits(r.ReadFloat64()) },
		func(w *writer, v uint64) { w.WriteFloat64(math.Float64frombits(v)) },
		func(text string) (uint64, error) {
			v, err := strconv.ParseFloat(text, 64)
			return math.Float64bits(v), err
		}, rapid.OneOf(rapid.Uint64(), rapid.Uint64Min(0xfff0<<48))),
	newType("string", (*reader).ReadString, (*writer).WriteString, asIs, text(700)),
	newType("string8", (*reader).ReadString8, (*writer).WriteString8, asIs, text(255)),
	newType("string16", (*reader).ReadString16, (*writer).WriteString16, asIs, text(700)),
	newType("string32", (*reader).ReadString32, (*writer).WriteString32, asIs, text(700)),
	newType("fixed",
		func(r *reader) string { return r.ReadFixedString(20) },
		func(w *writer, v string) { w.WriteFixedString(v, 20) },
		asIs, rapid.Map(text(20), func(s string) string { return strings.ReplaceAll(s, "\x00", "x") })),
	newType("bytes",
		func(r *reader) string { return string(r.ReadBytes(r.ReadCount(1))) },
		func(w *writer, v string) { w.WriteCount(len(v)); w.WriteBytes([]byte(v)) },
		asIs, text(300)),
	newType("uint16be", (*reader).ReadUint16BE, (*writer).WriteUint16BE, unsigned, rapid.Uint16()),
	newType("uint32be", (*reader).ReadUint32BE, (*writer).WriteUint32BE, unsigned, rapid.Uint32()),
	newType("uint64be", (*reader).ReadUint64BE, (*writer).WriteUint64BE, unsigned, rapid.Uint64()),
	newType("bytes16be",
		func(r *reader) string { return string(r.ReadBytes(r.ReadCount16BE(1))) },
		func(w *writer, v string) { w.WriteCount16BE(len(v)); w.WriteBytes([]byte(v)) },
		asIs, text(300)),
	newType("bytes32be",
		func(r *reader) string { return string(r.ReadBytes(r.ReadCount32BE(1))) },
		func(w *writer, v string) { w.WriteCount32BE(len(v)); w.WriteBytes([]byte(v)) },
		asIs, text(300)),
	newType("zigzag32", (*reader).ReadZigzag32, (*writer).WriteZigzag32, signed, rapid.Int32()),
	newType("zigzag64", (*reader).ReadZigzag64, (*writer).WriteZigzag64, signed, rapid.Int64()),
	newType("step",
		func(r *reader) float64 { return r.ReadStep(vectorStep) },
		func(w *writer, v float64) { w.WriteStep(v, vectorStep) },
		func(text string) (float64, error) { return strconv.ParseFloat(text, 64) },
		rapid.Map(rapid.Int32(), func(n int32) float64 { return float64(n) * vectorStep })),
	newType("cstring", (*reader).ReadCString, (*writer).WriteCString,
		asIs, rapid.Map(text(300), func(s string) string { return strings.ReplaceAll(s, "\x00", "x") })),
	newType("time", (*reader).ReadTime, (*writer).WriteTime,
		func(text string) (time.Time, error) { return time.Parse(time.RFC3339Nano, text) },
		rapid.Map(rapid.Int64Range(-62135596800e6, 253402300800e6-1), time.UnixMicro)),
}

// vectorStep is the step of the vectors of type "step".
const vectorStep = 0.01

func TestValueVectors(t *testing.T) {
	type row struct {
		wiretest.Row
		Type, Value string
	}
	each := func(rows []row, test func(row, valueType)) {
		for _, row := range rows {
			tested := false
			for _, typ := range valueTypes {
				if typ.name == row.Type {
					test(row, typ)
					tested = true
				}
			}
			if !tested {
				t.Errorf("no type %q", row.Type)
			}
		}
	}
	vectors := wiretest.Load[row](t, "values")
	each(vectors.Valid, func(row row, typ valueType) {
		wiretest.Equal(t, row.Wire, written(t, typ.parse(t, row.Value).write))
	})
	each(vectors.Decodable(), func(row row, typ valueType) {
		r := message.NewReader(row.Wire)
		typ.parse(t, row.Value).check(t, r)
		wiretest.NoError(t, r.Finish())
	})
	each(vectors.Invalid, func(row row, typ valueType) {
		r := message.NewReader(row.Wire)
		wiretest.Equal(t, true, typ.readZero(r))
		wiretest.Fails(t, r.Err(), row.Cause())
	})
}

func TestStepsRoundHalvesUp(t *testing.T) {
	for x, want := range map[float64]int32{0.124: 0, 0.125: 1, 0.375: 2, -0.125: 0, -0.126: -1, -0.375: -1} {
		wiretest.Equal(t, want, message.NewReader(written(t, func(w *writer) { w.WriteStep(x, 0.25) })).ReadZigzag32())
	}
}

func written(t wiretest.TB, write func(*message.Writer)) []byte {
	t.Helper()
	var w message.Writer
	write(&w)
	b, err := w.Bytes()
	wiretest.NoError(t, err)
	wiretest.Clipped(t, b)
	return b
}

var properties = wiretest.Properties{
	"values round-trip, and any cut is truncated": func(t *rapid.T) {
		types := rapid.SliceOfN(rapid.SampledFrom(valueTypes), 1, 40).Draw(t, "types")
		var samples []sample
		wire := written(t, func(w *message.Writer) {
			for i, typ := range types {
				samples = append(samples, typ.draw(t))
				samples[i].write(w)
			}
		})
		r := message.NewReader(wire)
		for _, s := range samples {
			s.check(t, r)
		}
		wiretest.NoError(t, r.Finish())

		r.Reset(wire[:rapid.IntRange(0, len(wire)-1).Draw(t, "cut")])
		for _, typ := range types {
			typ.readZero(r)
		}
		wiretest.Fails(t, r.Finish(), message.ErrTruncated)
	},
	"strings survive an overwritten input": func(t *rapid.T) {
		want := rapid.SliceOf(text(200)).Draw(t, "strings")
		wire := written(t, func(w *message.Writer) {
			for _, s := range want {
				w.WriteString(s)
			}
		})
		var got []string
		for r := message.NewReader(wire); r.Len() > 0; {
			got = append(got, r.ReadString())
		}
		wiretest.Scribble(wire)
		wiretest.Equal(t, want, got)
	},
	"a message round-trips":        messageRoundTrip,
	"extensions behave like a map": extensionsLikeMap,
}

func TestProperties(t *testing.T) { properties.Check(t) }

func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

// FuzzReader reads the types that plan picks. Once a read fails, the failure
// must stay as it is and every value must be zero.
func FuzzReader(f *testing.F) {
	for i, wire := range wiretest.Seeds(f, "values") {
		f.Add(wire, []byte{byte(i), 14, 14, 0})
	}
	f.Fuzz(func(t *testing.T, wire, plan []byte) {
		r := message.NewReader(wire)
		for _, pick := range plan {
			before, left := r.Err(), r.Len()
			zero := valueTypes[int(pick)%len(valueTypes)].readZero(r)
			switch err := r.Err(); {
			case err == nil && r.Len() >= left:
				t.Fatal("a read took no bytes")
			case err != nil && (!zero || r.Len() != 0 || before != nil && before != err):
				t.Fatalf("after %v: zero %v, %d bytes left, error %v", before, zero, r.Len(), err)
			case err != nil:
				wiretest.Cause(t, err)
			}
		}
	})
}
