package message_test

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestWriterRefusals(t *testing.T) {
	type refusal struct {
		write func(*writer)
		cause error
		text  string
	}
	cases := []refusal{
		{func(w *writer) { w.WriteString8(strings.Repeat("你", 86)) }, message.ErrTooLarge, "length 258 is over the field's limit of 255"},
		{func(w *writer) { w.WriteCount8(256) }, message.ErrTooLarge, "length 256 is over the field's limit of 255"},
		{func(w *writer) { w.WriteString16(strings.Repeat("x", 65536)) }, message.ErrTooLarge, "length 65536 is over the field's limit of 65535"},
		{func(w *writer) { w.WriteCount(-1) }, message.ErrMalformed, "length -1 is negative"},
		{func(w *writer) { w.WriteCount32(-1) }, message.ErrMalformed, "length -1 is negative"},
		{func(w *writer) { w.WriteFixedString("abc", 2) }, message.ErrTooLarge, "length 3 is over the field's limit of 2"},
		{func(w *writer) { w.WriteFixedString("", -1) }, message.ErrMalformed, "length -1 is negative"},
		{func(w *writer) { w.WriteFixedString("\x00b", 4) }, message.ErrMalformed, "string has a zero byte at index 0, which would end it early"},
	}
	if strconv.IntSize == 64 {
		most := math.MaxInt32
		cases = append(cases,
			refusal{func(w *writer) { w.WriteInt(most + 1) }, message.ErrTooLarge, "int does not fit in 32 bits"},
			refusal{func(w *writer) { w.WriteInt(-most - 2) }, message.ErrTooLarge, "int does not fit in 32 bits"},
			refusal{func(w *writer) { w.WriteCount(most + 1) }, message.ErrTooLarge, "length 2147483648 is over the field's limit of 2147483647"},
		)
	}
	for _, c := range cases {
		w := message.NewWriter([]byte("dst"))
		w.WriteUint16(1)
		c.write(w)
		w.WriteCount8(1000) // a later failure must not replace the first
		got, err := w.Bytes()
		wiretest.Fails(t, err, c.cause)
		wiretest.Equal(t, "message: value at byte 2: "+c.text, err.Error())
		wiretest.Equal(t, "dst", string(got))

		w.Reset()
		w.WriteUint8('!')
		got, err = w.Bytes()
		wiretest.NoError(t, err)
		wiretest.Equal(t, "dst!", string(got))
	}
}

func TestWriterKeepsTheCapacityOfDst(t *testing.T) {
	w := message.NewWriter(make([]byte, 1, 64))
	w.WriteBool(true)
	got, err := w.Bytes()
	wiretest.NoError(t, err)
	wiretest.Equal(t, [2]int{2, 64}, [2]int{len(got), cap(got)})
}

func TestWriterAtItsLimits(t *testing.T) {
	wiretest.Equal(t, "\xff\xff\xff\xff\xff\xff\x7f\xff\xff\xff\xff\x07aba\x00", string(written(t, func(w *writer) {
		w.WriteCount8(math.MaxUint8)
		w.WriteCount16(math.MaxUint16)
		w.WriteCount32(math.MaxInt32)
		w.WriteCount(math.MaxInt32)
		w.WriteFixedString("ab", 2)
		w.WriteFixedString("a", 2)
		w.WriteFixedString("", 0)
	})))
	for size, count := range map[int]string{127: "\x7f", 128: "\x80\x01", 200: "\xc8\x01"} {
		s := strings.Repeat("x", size)
		wiretest.Equal(t, count+s, string(written(t, func(w *writer) { w.WriteString(s) })))
	}
}

// A caller may write into the middle of a larger buffer, whose later bytes it still needs.
func TestWritesTouchNothingPastTheirEnd(t *testing.T) {
	check := func(want []byte, write func(*writer)) {
		t.Helper()
		for _, spare := range []int{0, 1, 40} {
			filler := strings.Repeat("#", spare)
			buf := []byte(strings.Repeat("#", len(want)) + filler)
			w := message.NewWriter(buf[:0:len(buf)])
			write(w)
			got, err := w.Bytes()
			wiretest.NoError(t, err)
			wiretest.Equal(t, want, got)
			wiretest.Equal(t, string(want)+filler, string(buf))
		}
	}
	for bits := range 64 {
		for _, n := range []uint64{1<<bits - 1, 1 << bits} {
			check(binary.AppendUvarint(nil, n), func(w *writer) { w.WriteUvarint64(n) })
		}
	}
	for n := range 20 {
		s := "abcdefghijklmnopqrst"[:n]
		check(append([]byte{byte(n)}, s...), func(w *writer) { w.WriteString(s) })
		check(append([]byte(s), make([]byte, 20-n)...), func(w *writer) { w.WriteFixedString(s, 20) })
	}
}
