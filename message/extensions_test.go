package message_test

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

type extensionRow struct {
	wiretest.Row
	Fields []struct {
		ID    uint8
		Kind  message.Kind
		Value wiretest.Hex
	}
}

func parseExtensions(t wiretest.TB, wire []byte) (e message.Extensions) {
	t.Helper()
	wiretest.NoError(t, e.UnmarshalBinary(wire))
	return e
}

func TestExtensionVectors(t *testing.T) {
	vectors := wiretest.Load[extensionRow](t, "extensions")
	for _, row := range vectors.Valid {
		e := parseExtensions(t, row.Wire)
		wiretest.Equal(t, row.Wire, wiretest.Encode(t, e))
		wiretest.Equal(t, row.Wire, written(t, func(w *writer) { w.WriteExtensions(e) }))
	}
	for _, row := range vectors.Decodable() {
		var want []message.Field
		for _, f := range row.Fields {
			want = append(want, message.Field{ID: f.ID, Kind: f.Kind, Value: f.Value})
		}
		slices.SortFunc(want, func(a, b message.Field) int { return int(a.ID) - int(b.ID) })
		e := parseExtensions(t, row.Wire)
		wiretest.Scribble(row.Wire)
		for f := range e.All() {
			wiretest.Scribble(f.Value)
			break
		}
		wiretest.Equal(t, want, slices.Collect(e.All()))
	}
	for _, row := range vectors.Invalid {
		wiretest.Fails(t, new(message.Extensions).UnmarshalBinary(row.Wire), row.Cause())
	}
}

func carry[T message.Value](t *testing.T, from message.Extensions, to *message.Extensions, id uint8, want T) {
	t.Helper()
	key := message.NewKey[T](id)
	got, err := key.Get(from)
	wiretest.NoError(t, err)
	wiretest.Equal(t, want, got)
	key.Set(to, want)
	wiretest.NoError(t, to.Require(key))
}

func TestKeysOfEveryKind(t *testing.T) {
	row := wiretest.Load[extensionRow](t, "extensions").Valid[2]
	read, built := parseExtensions(t, row.Wire), new(message.Extensions)
	carry(t, read, built, 255, []byte(row.Fields[12].Value))
	carry(t, read, built, 0, true)
	carry(t, read, built, 1, uint8(200))
	carry(t, read, built, 2, int8(-2))
	carry(t, read, built, 3, uint16(258))
	carry(t, read, built, 4, int16(-2))
	carry(t, read, built, 5, uint32(7))
	carry(t, read, built, 6, int32(-7))
	carry(t, read, built, 7, uint64(9))
	carry(t, read, built, 8, int64(-9))
	carry(t, read, built, 9, float32(1.5))
	carry(t, read, built, 11, "部屋")
	carry(t, read, built, 10, math.Pi)
	wiretest.Equal(t, row.Wire, wiretest.Encode(t, built))
}

func TestListKeys(t *testing.T) {
	wire, built := []byte("\x01\x0e\x02\x01\x07"), new(message.Extensions)
	carry(t, parseExtensions(t, wire), built, 1, message.List{1, 7})
	wiretest.Equal(t, wire, wiretest.Encode(t, built))
}

func TestExtensionErrors(t *testing.T) {
	r := message.NewReader([]byte("\x00\x00" + "\x01\x02\x01\x00" + "\x03\x63\x00"))
	r.ReadUint16()
	e := r.ReadExtensions()
	wiretest.NoError(t, r.Finish())
	zero := message.NewKey[uint8](1)
	wiretest.NoError(t, e.Require(zero))

	_, wrongKind := message.NewKey[int8](1).Get(e)
	for _, c := range []struct {
		err, cause error
		text       string
	}{
		{e.Require(zero, message.NewKey[[]byte](2)), message.ErrMissing, "2 at byte 6: required bytes field is missing"},
		{e.Require(message.NewKey[bool](3)), message.ErrMalformed, "3 at byte 6: holds kind 99, not bool"},
		{wrongKind, message.ErrMalformed, "1 at byte 2: holds uint8, not int8"},
		{e.UnmarshalBinary([]byte("\x01\x07\x05")), message.ErrMalformed, "1 at byte 0: int32 needs a length of 4, not 5"},
		{e.UnmarshalBinary([]byte("\x01\x01\x00")), message.ErrMalformed, "1 at byte 0: bool needs a length of 1, not 0"},
		{e.UnmarshalBinary([]byte("\x09\x00\x00\x01\x0e\x00\x09\x00\x00")), message.ErrMalformed, "9 at byte 6: the ID comes twice"},
	} {
		wiretest.Fails(t, c.err, c.cause)
		wiretest.Equal(t, "message: extension "+c.text, c.err.Error())
	}
	wiretest.Equal(t, true, zero.Has(e))
}

func TestBadExtensionsReadAsNone(t *testing.T) {
	r := message.NewReader([]byte("\x00\x01\x02\x01\x07\x02"))
	r.ReadUint8()
	wiretest.Equal(t, message.Extensions{}, r.ReadExtensions())
	wiretest.Fails(t, r.Err(), message.ErrTruncated)
}

func TestExtensionsAreWrittenInOneForm(t *testing.T) {
	want := "\x01\x0c\x02hi\x09\x02\x01\x01"
	for _, wire := range []string{want, "\x09\x02\x01\x01\x01\x0c\x02hi", "\x01\x0c\x82\x00hi\x09\x02\x01\x01"} {
		wiretest.Equal(t, want, string(wiretest.Encode(t, parseExtensions(t, []byte(wire)))))
	}
	wiretest.Equal(t, false, parseExtensions(t, []byte(want)).Equal(message.Extensions{}))
}

func TestExtensionAllocations(t *testing.T) {
	wire, key := []byte("\x00\x02\x01\x05\x02\x02\x01\x07"), message.NewKey[uint8](2)
	var e message.Extensions
	wiretest.Allocs(t, 0, func() { e = message.NewReader(wire).ReadExtensions() })
	wiretest.Allocs(t, 0, func() { key.Set(&e, 7) })
	wiretest.Allocs(t, 0, func() { key.Get(e) })
	wiretest.Allocs(t, 0, func() { e = message.NewReader(wire[:0]).ReadExtensions() })
}

// Small sets are stored in the struct and large ones outside it, so every size around
// the change is tried.
func TestCopiesOfExtensionsAreIndependentAtEverySize(t *testing.T) {
	text, flag := message.NewKey[string](1), message.NewKey[bool](2)
	for size := range 140 {
		var original message.Extensions
		value := strings.Repeat("x", size)
		text.Set(&original, value)
		on, off, emptied := original, original, original
		flag.Set(&on, true)
		flag.Set(&off, false)
		text.Delete(&emptied)

		wire := string(binary.AppendUvarint([]byte{1, 12}, uint64(size))) + value
		wiretest.Equal(t, wire, string(wiretest.Encode(t, original)))
		wiretest.Equal(t, wire+"\x02\x01\x01\x01", string(wiretest.Encode(t, on)))
		wiretest.Equal(t, wire+"\x02\x01\x01\x00", string(wiretest.Encode(t, off)))
		wiretest.Equal(t, message.Extensions{}, emptied)
		wiretest.Equal(t, on, parseExtensions(t, wiretest.Encode(t, on)))
	}
}

func TestAFailedGetReturnsTheZeroValue(t *testing.T) {
	e := parseExtensions(t, []byte("\x01\x02\x01\x07"))
	number, err := message.NewKey[float64](1).Get(e)
	wiretest.Fails(t, err, message.ErrMalformed)
	wiretest.Equal(t, 0, number)
	b, err := message.NewKey[[]byte](2).Get(e)
	wiretest.Fails(t, err, message.ErrMissing)
	wiretest.Equal(t, true, b == nil)
}

func extensionsLikeMap(t *rapid.T) {
	var e message.Extensions
	model := map[uint8][]byte{}
	drawKey := func(t *rapid.T) message.Key[[]byte] {
		return message.NewKey[[]byte](rapid.SampledFrom([]uint8{0, 1, 2, 63, 64, 255}).Draw(t, "id"))
	}
	t.Repeat(map[string]func(*rapid.T){
		"set": func(t *rapid.T) {
			key, value := drawKey(t), wiretest.Bytes(200).Draw(t, "value")
			copied, before := e, wiretest.Encode(t, e)
			key.Set(&e, value)
			model[key.ID()] = slices.Clone(value)
			wiretest.Scribble(value)
			wiretest.Equal(t, before, wiretest.Encode(t, copied))
		},
		"delete": func(t *rapid.T) {
			key := drawKey(t)
			key.Delete(&e)
			delete(model, key.ID())
		},
		"get": func(t *rapid.T) {
			key := drawKey(t)
			want, present := model[key.ID()]
			got, err := key.Get(e)
			wiretest.Equal(t, present, key.Has(e))
			wiretest.Equal(t, present, err == nil)
			wiretest.Equal(t, want, got)
			wiretest.Scribble(got)
		},
		"relay": func(t *rapid.T) { e = parseExtensions(t, wiretest.Encode(t, e)) },
		"": func(t *rapid.T) {
			var want []message.Field
			for _, id := range slices.Sorted(maps.Keys(model)) {
				want = append(want, message.Field{ID: id, Kind: message.KindBytes, Value: model[id]})
			}
			wiretest.Equal(t, want, slices.Collect(e.All()))
		},
	})
}
