package message_test

import (
	"bytes"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestReaderErrors(t *testing.T) {
	for _, c := range []struct {
		wire  string
		read  func(*reader)
		cause error
		text  string
	}{
		{"abc", func(r *reader) { r.ReadUint8(); r.ReadInt32(); r.ReadUint8() }, message.ErrTruncated, "at byte 1: needs 4 bytes but only 2 are left"},
		{"abc", func(r *reader) { r.ReadUint8() }, message.ErrMalformed, "at byte 1: 2 bytes are left unread"},
		{"ab", func(r *reader) { r.ReadUint8() }, message.ErrMalformed, "at byte 1: 1 bytes are left unread"},
		{"abc", func(r *reader) { r.View(-1) }, message.ErrMalformed, "at byte 0: length -1 is negative"},
		{"abc", func(r *reader) { r.ReadFixedString(-2) }, message.ErrMalformed, "at byte 0: length -2 is negative"},
		{"abc", func(r *reader) { r.ReadBytes(4) }, message.ErrTruncated, "at byte 0: needs 4 bytes but only 3 are left"},
		{"a\x05secr", func(r *reader) { r.ReadUint8(); r.ReadString() }, message.ErrTruncated, "at byte 1: count 5 needs 5 bytes but only 4 are left"},
		{"\x02abcde", func(r *reader) { r.ReadCount(3) }, message.ErrTruncated, "at byte 0: count 2 needs 6 bytes but only 5 are left"},
		{"\x02a", func(r *reader) { r.ReadCount8(0) }, message.ErrTruncated, "at byte 0: count 2 needs 2 bytes but only 1 are left"},
		{"\x02a", func(r *reader) { r.ReadCount(0) }, message.ErrTruncated, "at byte 0: count 2 needs 2 bytes but only 1 are left"},
		{"\xff\xff\xff\xff", func(r *reader) { r.ReadString32() }, message.ErrMalformed, "at byte 0: count -1 is outside 0 to 2147483647"},
		{"\x80\x80\x80\x80\x08", func(r *reader) { r.ReadCount(1) }, message.ErrMalformed, "at byte 0: count 2147483648 is outside 0 to 2147483647"},
		{"\x80\x80\x80\x80\x80", func(r *reader) { r.ReadUvarint32() }, message.ErrMalformed, "at byte 0: varint is wider than 32 bits"},
		{"\x80\x80", func(r *reader) { r.ReadUvarint64() }, message.ErrTruncated, "at byte 0: needs 3 bytes but only 2 are left"},
	} {
		r := message.NewReader([]byte(c.wire))
		c.read(r)
		wiretest.Fails(t, r.Finish(), c.cause)
		wiretest.Equal(t, "message: value "+c.text, r.Finish().Error())
	}
}

func TestHugeLengthsAreRefusedBeforeAllocating(t *testing.T) {
	for _, read := range []func(*reader) int{
		func(r *reader) int { return r.ReadCount(math.MaxInt) },
		func(r *reader) int { return len(r.ReadString()) },
		func(r *reader) int { r.ReadUint8(); return len(r.ReadBytes(math.MaxInt)) },
		func(r *reader) int { r.ReadUint8(); return len(r.ReadFixedString(math.MaxInt)) },
	} {
		r := message.NewReader([]byte("\xff\xff\xff\xff\x07abc"))
		if n := wiretest.AllocatedBytes(func() { wiretest.Equal(t, 0, read(r)) }); n > 64<<10 {
			t.Errorf("allocated %d bytes", n)
		}
		wiretest.Fails(t, r.Err(), message.ErrTruncated)
	}
}

func TestCountsThatJustFit(t *testing.T) {
	for _, count := range []int{0, 1, 127, 128} {
		for _, size := range []int{1, 3} {
			wire := written(t, func(w *writer) { w.WriteCount(count); w.WriteBytes(make([]byte, count*size)) })
			wiretest.Equal(t, count, message.NewReader(wire).ReadCount(size))
			r := message.NewReader(wire[:len(wire)-1])
			r.ReadCount(size)
			wiretest.Fails(t, r.Err(), message.ErrTruncated)
		}
	}
}

func TestHugeElementsDoNotOverflowTheCheck(t *testing.T) {
	r := message.NewReader([]byte("\x04abc"))
	r.ReadCount(math.MaxInt/2 + 1)
	wiretest.Fails(t, r.Err(), message.ErrTruncated)
}

func TestFailureSticksWithTextAtHand(t *testing.T) {
	r := message.NewReader([]byte("\x01a\x01b"))
	wiretest.Equal(t, "a", r.ReadString())
	r.ReadUint64()
	wiretest.Equal(t, "", r.ReadString())
	r.Reset([]byte("\x01c"))
	wiretest.Equal(t, "c", r.ReadString())
	wiretest.NoError(t, r.Finish())
}

func TestViewBorrowsAndReadBytesCopies(t *testing.T) {
	wire := []byte("abcdef")
	r := message.NewReader(wire)
	view, own, empty := r.View(2), r.ReadBytes(3), r.View(0)
	wiretest.NoError(t, r.Err())
	copy(wire, "ABCDEF")
	wiretest.Equal(t, []string{"AB", "cde", ""}, []string{string(view), string(own), string(empty)})
	wiretest.Clipped(t, view)
	wiretest.Clipped(t, own)
}

func TestFixedStringEndsAtFirstZero(t *testing.T) {
	r := message.NewReader([]byte("ab\x00junkfull"))
	wiretest.Equal(t, []string{"ab", "full"}, []string{r.ReadFixedString(7), r.ReadFixedString(4)})
}

// Every length, at every distance from the end of a shared block of text.
func TestStringsAcrossTextBlocks(t *testing.T) {
	for size := range 140 {
		for gap := 370; gap < 515; gap++ {
			want := strings.Repeat("x", size)
			r := message.NewReader(written(t, func(w *writer) {
				w.WriteString("a")
				w.WriteBytes(make([]byte, gap))
				w.WriteString(want)
				w.WriteUint8(7)
			}))
			r.ReadString()
			r.View(gap)
			if got := r.ReadString(); got != want || r.ReadUint8() != 7 {
				t.Fatalf("%d bytes after a gap of %d: got %q", size, gap, got)
			}
		}
	}
}

func TestKeptStringPinsLittle(t *testing.T) {
	wire := bytes.Repeat([]byte("\x03abc"), 16<<10)
	kept := make([]string, 1000)
	before := wiretest.LiveHeap()
	for i := range kept {
		kept[i] = message.NewReader(wire).ReadString()
	}
	if each := (wiretest.LiveHeap() - before) / len(kept); each > 512+16 {
		t.Errorf("each string pins %d bytes", each)
	}
	runtime.KeepAlive(kept)
	runtime.KeepAlive(wire)
}

func TestValueAllocations(t *testing.T) {
	w := message.NewWriter(make([]byte, 0, 1024))
	var wire []byte
	wiretest.Allocs(t, 0, func() {
		w.Reset()
		for range 20 {
			w.WriteInt(1)
			w.WriteFloat64(2)
			w.WriteString("name")
		}
		wire, _ = w.Bytes()
	})
	wiretest.Allocs(t, 1, func() {
		r := message.NewReader(wire)
		for range 20 {
			if r.ReadInt() != 1 || r.ReadFloat64() != 2 || r.ReadString() != "name" {
				t.Fatal("wrong value")
			}
		}
	})
}
