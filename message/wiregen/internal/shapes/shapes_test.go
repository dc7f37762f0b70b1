package shapes

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/wiretest"
	msg "github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/internal/shapes/other"
)

func bytesOf(t wiretest.TB, v reflect.Value) []byte {
	t.Helper()
	b, err := encodeByHand(v)
	wiretest.NoError(t, err)
	return b
}

// agree decodes data into v, and checks the value or the error against the model's.
func agree(t wiretest.TB, v reflect.Value, data []byte) {
	t.Helper()
	want := zero(v.Type())
	wantFault := decodeByHand(want, data, false)
	input := slices.Clone(data)
	err := asCodec(v).UnmarshalBinary(input)
	wiretest.Equal(t, wantFault, faultOf(err))
	if err != nil {
		wiretest.Cause(t, err)
		return
	}
	wiretest.Scribble(input)
	wiretest.Equal(t, bytesOf(t, want), bytesOf(t, v))
}

var properties = func() wiretest.Properties {
	all := wiretest.Properties{}
	for _, typ := range messages {
		all[typ.Name()] = func(t *rapid.T) {
			d := drawer{T: t}
			v := d.valueOf(typ)
			data := bytesOf(t, v)
			wiretest.Equal(t, data, wiretest.Encode(t, asCodec(v)))

			used := d.valueOf(typ)
			wiretest.NoError(t, asCodec(used).UnmarshalBinary(data))
			wiretest.Equal(t, data, bytesOf(t, used))

			agree(t, v, d.damaged(data))
			agree(t, v, data)
		}
	}
	return all
}()

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

// sample returns a value of typ with something in every slice and option.
func sample(typ reflect.Type) reflect.Value {
	v := zero(typ)
	switch typ.Kind() {
	case reflect.String:
		v.SetString("abc")
	case reflect.Pointer:
		v.Set(sample(typ.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(typ, 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			v.Index(i).Set(sample(typ.Elem()))
		}
	case reflect.Struct:
		for _, m := range slices.Concat(members(v)) {
			m.Set(sample(m.Type()))
		}
	}
	return v
}

func FuzzUnmarshal(f *testing.F) {
	for i, typ := range messages {
		f.Add(uint8(i), bytesOf(f, sample(typ)))
	}
	f.Fuzz(func(t *testing.T, pick uint8, data []byte) { agree(t, sample(messages[int(pick)%len(messages)]), data) })
}

func TestEveryCut(t *testing.T) {
	for _, typ := range messages {
		data := bytesOf(t, sample(typ))
		for n := range len(data) + 1 {
			agree(t, zero(typ), data[:n])
		}
	}
}

// atLimits gives each limited field the most that it holds, plus over.
func atLimits(over int) map[string]codec {
	return map[string]codec{
		"Texts.Short":           &Texts{Short: strings.Repeat("x", 255+over)},
		"Texts.Medium":          &Texts{Plain: "abc", Medium: strings.Repeat("x", 65535+over)},
		"Texts.Fixed":           &Texts{Fixed: strings.Repeat("x", 20+over)},
		"Texts.Tag":             &Texts{Tag: Name(strings.Repeat("x", 4+over))},
		"Texts.Bytes8":          &Texts{Bytes8: make(Blob, 255+over)},
		"Texts.Bytes16":         &Texts{Bytes16: make([]byte, 65535+over)},
		"Lists.Teams":           &Lists{Teams: make([]other.Team, 255+over)},
		"Lists.Path":            &Lists{Levels: Levels{1}, Path: make([]other.Vec, 65535+over)},
		"Lists.Badges[1].Title": &Lists{Badges: []other.Badge{{}, {Title: strings.Repeat("x", 255+over)}}},
	}
}

func TestEncodingLimits(t *testing.T) {
	for _, v := range atLimits(0) {
		wiretest.NoError(t, v.UnmarshalBinary(wiretest.Encode(t, v)))
	}
	for field, v := range atLimits(1) {
		refuses(t, v, field, msg.ErrTooLarge)
	}
	refuses(t, &Texts{Fixed: "\x00a"}, "Texts.Fixed", msg.ErrMalformed)
}

func refuses(t *testing.T, v codec, field string, cause error) {
	t.Helper()
	wiretest.RefusesToEncode(t, v, cause)
	_, byHand := encodeByHand(reflect.ValueOf(v).Elem())
	_, err := v.MarshalBinary()
	wiretest.Equal(t, fault{causes[cause], field, faultOf(byHand).Offset}, faultOf(err))
}

// Shared strings make a value whose size passes 32 bits in little memory.
func TestNoMessageHolds2GiB(t *testing.T) {
	for _, n := range []int{2048, 4097} {
		wiretest.RefusesToEncode(t, Lists{Words: [][]string{slices.Repeat([]string{strings.Repeat("x", 1<<20)}, n)}}, msg.ErrTooLarge)
	}
}

func TestMemoryFollowsTheInput(t *testing.T) {
	const size = 1 << 16
	// Each of Words' many lists claims all the bytes that are left.
	data := binary.AppendUvarint(make([]byte, 9), size/2)
	for len(data) < size {
		data = binary.AppendUvarint(data, uint64(max(size-len(data)-3, 0)))
	}
	var err error
	if used := wiretest.AllocatedBytes(func() { err = new(Lists).UnmarshalBinary(data) }); used > 64*size {
		t.Errorf("%d bytes of input allocated %d", size, used)
	}
	wiretest.Fails(t, err, msg.ErrTruncated)

	claim := binary.AppendUvarint(make([]byte, 8), 1<<30)
	if used := wiretest.AllocatedBytes(func() { err = new(Snapshot).UnmarshalBinary(claim) }); used > size {
		t.Errorf("a bare count allocated %d bytes", used)
	}
	wiretest.Fails(t, err, msg.ErrTruncated)
}

func TestEncodingAllocatesOnceAtMost(t *testing.T) {
	for _, typ := range messages {
		v := asCodec(sample(typ))
		exact, err := v.MarshalBinary()
		wiretest.NoError(t, err)
		wiretest.Clipped(t, exact)
		wiretest.Allocs(t, 0, func() { v.AppendBinary(exact[:0]) })
		wiretest.Allocs(t, 1, func() { v.MarshalBinary() })
	}
}

func TestDecodingReusesSlices(t *testing.T) {
	v := Lists{Levels: Levels{1, 2}, Rows: [][]uint32{{1}, {2, 3}}, Path: make([]other.Vec, 9)}
	data := wiretest.Encode(t, v)
	wiretest.Allocs(t, 0, func() { v.UnmarshalBinary(data) })
	texts := Texts{Bytes: []byte("abc")}
	data = wiretest.Encode(t, texts)
	wiretest.Allocs(t, 0, func() { texts.UnmarshalBinary(data) })
}

func TestSkippedFields(t *testing.T) {
	v := Lists{Players: []Player{{Seen: 1}}, Owner: Player{Seen: 2}}
	wiretest.NoError(t, v.UnmarshalBinary(wiretest.Encode(t, v)))
	wiretest.Equal(t, []uint32{0, 2}, []uint32{v.Players[0].Seen, v.Owner.Seen})
}

func TestOptionalExtensionsGetNewMemory(t *testing.T) {
	kept, sent := "kept", ""
	v := Extended{Note: &kept}
	wiretest.NoError(t, v.UnmarshalBinary(wiretest.Encode(t, Extended{Note: &sent})))
	wiretest.Equal(t, []string{"kept", ""}, []string{kept, *v.Note})
}

func TestLongListsOfNames(t *testing.T) {
	var sent, got Snapshot
	for i := range 300 {
		sent.Entities = append(sent.Entities, Entity{Name: string(wiretest.Noise(uint64(i), i%(20+i/2)))})
	}
	data := wiretest.Encode(t, sent)
	wiretest.Equal(t, bytesOf(t, reflect.ValueOf(&sent).Elem()), data)
	wiretest.NoError(t, got.UnmarshalBinary(data))
	wiretest.Scribble(data)
	wiretest.Equal(t, sent, got)
}
