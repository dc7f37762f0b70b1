package wire

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// Encoder carries work from the measuring pass to the writing pass, which meets the
// same things in the same order. Only messages with maps or with extension lists
// need one.
//
// A nested struct's extension is met in the middle of a content, but belongs at its
// end. So the measuring pass encodes each such value at once, into its [List].
type Encoder struct {
	sorters []sorter // one for each map type that this Encoder has met

	open  []*List // of the contents that are being measured, outermost first
	scope int     // where the innermost content's lists start in open

	// The fields of the lists that have ended, and the size of each. Among them are
	// the pairs from each [Early], with their count and size. The writing pass has
	// taken that many bytes and sizes.
	fields                 []byte
	sizes                  []int
	takenBytes, takenSizes int
}

// List gathers one extension's values. It is the Encoder of what is within them.
type List struct {
	Encoder
	// Values holds the encoded values.
	Values []byte

	id     uint8
	count  int
	wanted bool // some value is not a nil pointer
}

var (
	encoders = sync.Pool{New: func() any { return new(Encoder) }}
	lists    = sync.Pool{New: func() any { return new(List) }}
)

// NewEncoder returns an Encoder, which must be released.
func NewEncoder() *Encoder { return encoders.Get().(*Encoder) }

// Release gives e back, in whatever state a failure has left it.
func (e *Encoder) Release() {
	e.reset()
	encoders.Put(e)
}

func (e *Encoder) reset() {
	for _, s := range e.sorters {
		s.reset()
	}
	for _, l := range e.open {
		l.release()
	}
	clear(e.open)
	e.open, e.fields, e.sizes = e.open[:0], e.fields[:0], e.sizes[:0]
	e.scope, e.takenBytes, e.takenSizes = 0, 0, 0
}

func (l *List) release() {
	l.reset()
	l.Values, l.count, l.wanted = l.Values[:0], 0, false
	lists.Put(l)
}

// Begin starts a variant, whose lists are its own. Pass the result to [Encoder.End].
func (e *Encoder) Begin() (outer int) {
	outer, e.scope = e.scope, len(e.open)
	return outer
}

// End returns to the content around a variant.
func (e *Encoder) End(outer int) { e.scope = outer }

// Add counts one more value in the list with that ID, and returns the list for the
// caller to append the value to. wanted is false for a nil pointer.
func (e *Encoder) Add(id uint8, wanted bool) *List {
	at := e.find(id)
	if at < 0 {
		l := lists.Get().(*List)
		l.id, at, e.open = id, len(e.open), append(e.open, l)
	}
	l := e.open[at]
	l.count, l.wanted = l.count+1, l.wanted || wanted
	return l
}

func (e *Encoder) find(id uint8) int {
	for at := e.scope; at < len(e.open); at++ {
		if e.open[at].id == id {
			return at
		}
	}
	return -1
}

// EndList ends the list with that ID, and returns the size of its field, which is
// 0 if it is left out. [Encoder.AppendList] must follow in the writing pass.
func (e *Encoder) EndList(id uint8) int64 {
	start := len(e.fields)
	if at := e.find(id); at >= 0 {
		e.fields = e.open[at].appendField(e.fields)
		e.open[at].release()
		e.open = slices.Delete(e.open, at, at+1)
	}
	e.sizes = append(e.sizes, len(e.fields)-start)
	return int64(len(e.fields) - start)
}

// AppendList appends the field of the next list that has ended.
func (e *Encoder) AppendList(dst []byte) []byte {
	field := e.fields[e.takenBytes:][:e.sizes[e.takenSizes]]
	e.takenBytes, e.takenSizes = e.takenBytes+len(field), e.takenSizes+1
	return append(dst, field...)
}

// appendField appends l as an extension field, with the lists within its values.
func (l *List) appendField(dst []byte) []byte {
	if !l.wanted {
		return dst
	}
	slices.SortFunc(l.open, func(a, b *List) int { return cmp.Compare(a.id, b.id) })
	for _, inner := range l.open {
		l.Values = inner.appendField(l.Values)
	}
	dst = cursor.AppendFieldHeader(dst, l.id, uint8(message.KindList), cursor.UvarintSize(uint64(l.count))+len(l.Values))
	return append(binary.AppendUvarint(dst, uint64(l.count)), l.Values...)
}
