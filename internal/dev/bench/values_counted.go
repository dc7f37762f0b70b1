package main

import (
	"bytes"
	"strings"

	bstd "github.com/deneonet/benc/std"

	"github.com/gamewire/gamewire/message"
)

// A valueCodec is the same kind of value in gamewire and in benc.
type valueCodec[T any] struct {
	write     func(*message.Writer, T)
	read      func(*message.Reader) T
	marshal   func(int, []byte, T) int
	unmarshal func(int, []byte) (int, T, error)
	weigh     func(T) int
}

type (
	valueReader = message.Reader
	valueWriter = message.Writer
)

// countedSuite times the values that the entity list lacks. Both sides are called
// through function values, so neither inlines.
func countedSuite() suite {
	text := func(least, most int, write func(*valueWriter, string), read func(*valueReader) string) func() race {
		return func() race {
			random := newRandom()
			c := valueCodec[string]{write, read, bstd.MarshalString, bstd.UnmarshalString, func(s string) int { return len(s) }}
			return c.race(func() string { return randomText(random, least, most) })
		}
	}
	return suite{"values-other", "Other values", []input{
		{"String, 20-300 B", text(20, 300, (*valueWriter).WriteString, (*valueReader).ReadString)},
		{"String8, 1-30 B", text(1, 30, (*valueWriter).WriteString8, (*valueReader).ReadString8)},
		{"String16, 1-30 B", text(1, 30, (*valueWriter).WriteString16, (*valueReader).ReadString16)},
		{"String32, 1-9 KB", text(1000, 9000, (*valueWriter).WriteString32, (*valueReader).ReadString32)},
		{"FixedString of 20", func() race {
			random := newRandom()
			return valueCodec[string]{
				func(w *valueWriter, s string) { w.WriteFixedString(s, fixedLen) }, func(r *valueReader) string { return r.ReadFixedString(fixedLen) },
				marshalFixed, unmarshalFixed, func(s string) int { return len(s) },
			}.race(func() string { return randomText(random, 1, fixedLen) })
		}},
		{"Uvarint32", func() race {
			random := newRandom()
			return valueCodec[uint]{
				func(w *valueWriter, v uint) { w.WriteUvarint32(uint32(v)) }, func(r *valueReader) uint { return uint(r.ReadUvarint32()) },
				bstd.MarshalUint, bstd.UnmarshalUint, func(v uint) int { return int(v & 0xff) },
			}.race(func() uint { return uint(random.Uint32() >> random.IntN(32)) })
		}},
	}, []ratio{versus("write", "benc, write"), versus("read", "benc, read")}}
}

// benc has no fixed string, so these two do that job by hand, in its style.

const fixedLen = 20

func marshalFixed(n int, b []byte, s string) int {
	if len(s) > fixedLen || strings.IndexByte(s, 0) >= 0 {
		panic("the string does not fit a fixed field")
	}
	field := b[n : n+fixedLen]
	clear(field[copy(field, s):])
	return n + fixedLen
}

func unmarshalFixed(n int, b []byte) (int, string, error) {
	if len(b)-n < fixedLen {
		return 0, "", message.ErrTruncated
	}
	field := b[n : n+fixedLen]
	if end := bytes.IndexByte(field, 0); end >= 0 {
		field = field[:end]
	}
	return n + fixedLen, string(field), nil
}

func (c valueCodec[T]) race(draw func() T) race {
	// A branch predictor learns the lengths of a few thousand values.
	var values []T
	for weight := 0; len(values) < 30_000 && weight < 15<<20; {
		values = append(values, draw())
		weight += c.weigh(values[len(values)-1])
	}
	w := new(message.Writer)
	write := func() (sum int) {
		w.Reset()
		for _, v := range values {
			c.write(w, v)
			sum += c.weigh(v)
		}
		return sum
	}
	write()
	theirs := make([]byte, 2*len(must(w.Bytes())))
	marshal := func() (sum int) {
		n := 0
		for _, v := range values {
			n = c.marshal(n, theirs, v)
			sum += c.weigh(v)
		}
		return sum
	}
	return race{ops: len(values), contenders: []contender{
		timed("write", write),
		timed("benc, write", marshal),
		timed("read", func() (sum int) {
			for r := message.NewReader(must(w.Bytes())); r.Len() > 0; {
				sum += c.weigh(c.read(r))
			}
			return sum
		}),
		timed("benc, read", func() (sum int) {
			n := 0
			for range values {
				next, v, err := c.unmarshal(n, theirs)
				check(err)
				n, sum = next, sum+c.weigh(v)
			}
			return sum
		}),
	}}
}
