package batch_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

type row struct {
	wiretest.Row
	UID, CID int32
	Entries  []struct {
		Group, Type uint8
		Timestamp   int32
		Content     wiretest.Hex
	}
}

func TestVectors(t *testing.T) {
	vectors := wiretest.Load[row](t, "batch")
	for _, row := range vectors.Valid {
		want := batch.Batch{UID: row.UID, CID: row.CID}
		for _, e := range row.Entries {
			want.Entries = append(want.Entries, batch.Entry{Group: e.Group, Type: e.Type, Timestamp: e.Timestamp, Content: e.Content})
		}
		wiretest.Equal(t, row.Wire, roundTrip(t, want))
	}
	for _, row := range vectors.Invalid {
		_, err := batch.ParseView(row.Wire)
		wiretest.Fails(t, err, row.Cause())
		kept := batch.Batch{UID: 7}
		wiretest.Fails(t, kept.UnmarshalBinary(row.Wire), row.Cause())
		wiretest.Equal(t, batch.Batch{UID: 7}, kept)
	}
}

// roundTrip checks every way to write and read want, and returns its bytes.
func roundTrip(t wiretest.TB, want batch.Batch) []byte {
	t.Helper()
	wire := wiretest.Encode(t, want)
	builder := batch.Builder{UID: want.UID, CID: want.CID}
	for _, e := range want.Entries {
		wiretest.NoError(t, builder.Add(e))
	}
	wiretest.Equal(t, wire, wiretest.Encode(t, &builder))

	input := slices.Clone(wire)
	v, err := batch.ParseView(input)
	wiretest.NoError(t, err)
	wiretest.Equal(t, wire, v.Bytes())
	byIndex, inOrder := batch.Batch{UID: v.UID(), CID: v.CID()}, []batch.Entry{}
	for i, e := range v.All() {
		byIndex.Entries, inOrder = append(byIndex.Entries, v.At(i)), append(inOrder, e)
		wiretest.Clipped(t, e.Content)
	}
	wiretest.Equal(t, want, byIndex)
	wiretest.Equal(t, want.Entries, inOrder)

	got := batch.Batch{Entries: make([]batch.Entry, 3)}
	wiretest.NoError(t, got.UnmarshalBinary(input))
	wiretest.Scribble(input)
	wiretest.Equal(t, want, got)
	return wire
}

func sized(sizes ...int) (b batch.Batch) {
	for _, size := range sizes {
		b.Entries = append(b.Entries, batch.Entry{Content: make([]byte, size)})
	}
	return b
}

// largest has the most entries, the highest pointer and the longest content.
func largest() batch.Batch {
	return sized(append(make([]int, batch.MaxEntries-2), 32767-8*(batch.MaxEntries-1), batch.MaxContent)...)
}

func TestFormatLimits(t *testing.T) {
	wiretest.Equal(t, batch.MaxSize, len(roundTrip(t, largest())))
	for want, b := range map[string]batch.Batch{
		"batch: packet at byte 0: 256 entries are over the limit of 255":         sized(make([]int, 256)...),
		"batch: entry 0 at byte 15: size 32768 is over the limit of 32767":       sized(32768),
		"batch: entry 1 at byte 32785: pointer 32768 is over the limit of 32767": sized(32760, 32767),
	} {
		wiretest.RefusesToEncode(t, b, message.ErrTooLarge)
		_, err := b.MarshalBinary()
		wiretest.Equal(t, want, err.Error())
	}
}

func TestLengthsAndPointersAreSigned(t *testing.T) {
	// Both would be consistent if their fields were read as unsigned.
	long := append(wiretest.Encode(t, sized(32767)), 0)
	long[1]++
	long[21], long[22] = 0x00, 0x80
	far := append(wiretest.Encode(t, sized(32759, 0)), 0)
	far[1]++
	far[15], far[16], far[23] = 0x00, 0x80, far[23]+1
	for _, wire := range [][]byte{long, far} {
		_, err := batch.ParseView(wire)
		wiretest.Fails(t, err, message.ErrMalformed)
	}
}

func TestErrorsNameTheEntry(t *testing.T) {
	for want, change := range map[string]func([]byte){
		"batch: entry 1 at byte 15: pointer is 11, not 10":                       func(b []byte) { b[15]++ },
		"batch: entry 1 at byte 15: header at byte 28 runs past the total of 35": func(b []byte) { b[15]++; b[23]++ },
	} {
		wire := wiretest.Encode(t, sized(2, 0))
		change(wire)
		_, err := batch.ParseView(wire)
		wiretest.Equal(t, want, err.Error())
	}
}

func TestZeroViewIsEmpty(t *testing.T) {
	wiretest.Equal(t, batch.Batch{}, batch.View{}.Clone())
}

func TestAtPanicsOutOfRange(t *testing.T) {
	v, err := batch.ParseView(wiretest.Encode(t, sized(40, 40)))
	wiretest.NoError(t, err)
	for _, i := range []int{-1, 2, 3, ^int(^uint(0) >> 1)} {
		func() {
			defer func() { wiretest.Equal(t, true, recover() != nil) }()
			v.At(i)
		}()
	}
}

func TestAllocations(t *testing.T) {
	b := sized(slices.Repeat([]int{30}, 24)...)
	wire := wiretest.Encode(t, b)
	wiretest.Allocs(t, 0, func() { b.AppendBinary(wire[:0]) })
	wiretest.Allocs(t, 2, func() { b.UnmarshalBinary(wire) })
	wiretest.Allocs(t, 0, func() {
		v, _ := batch.ParseView(wire)
		for i, e := range v.All() {
			if len(e.Content) != len(v.At(i).Content) || i == 20 {
				break
			}
		}
	})
	builder := batch.NewBuilder(200)
	wiretest.Allocs(t, 0, func() {
		builder.Reset()
		for builder.Add(b.Entries[0]) == nil {
		}
		builder.AppendBinary(wire[:0])
	})
}

func entries(limit int) *rapid.Generator[batch.Entry] {
	return rapid.Custom(func(t *rapid.T) batch.Entry {
		m := wiretest.Messages(limit).Draw(t, "entry")
		return batch.Entry{Group: m.Class, Type: m.Flag, Timestamp: rapid.Int32().Draw(t, "timestamp"), Content: m.Content}
	})
}

var batches = rapid.Custom(func(t *rapid.T) batch.Batch {
	return batch.Batch{UID: rapid.Int32().Draw(t, "uid"), CID: rapid.Int32().Draw(t, "cid"), Entries: rapid.SliceOfN(entries(100), 0, 255).Draw(t, "entries")}
})

var properties = wiretest.Properties{
	"a batch round-trips":                        func(t *rapid.T) { roundTrip(t, batches.Draw(t, "batch")) },
	"a Builder takes just what fits":             builderTakesWhatFits,
	"values in entries survive a chunked stream": valuesSurviveChunking,
}

func TestProperties(t *testing.T) { properties.Check(t) }

func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

// FuzzDecode checks that a batch has one encoding, and that a Reader agrees with
// ParseView however the bytes arrive.
func FuzzDecode(f *testing.F) {
	for _, wire := range wiretest.Seeds(f, "batch") {
		f.Add(wire, uint8(0))
	}
	f.Fuzz(func(t *testing.T, wire []byte, chunk uint8) {
		whole, wholeErr := readAll(t, wire, len(wire))
		split, splitErr := readAll(t, wire, int(chunk)+1)
		wiretest.Equal(t, whole, split)
		wiretest.Equal(t, wholeErr, splitErr)

		var b batch.Batch
		if err := b.UnmarshalBinary(wire); err != nil {
			wiretest.Cause(t, err)
			wiretest.Equal(t, false, len(whole) == 1 && wholeErr == "EOF")
			return
		}
		wiretest.Equal(t, wire, roundTrip(t, b))
		wiretest.Equal(t, []batch.Batch{b}, whole)
	})
}
