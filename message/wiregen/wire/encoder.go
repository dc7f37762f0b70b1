package wire

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// Encoder carries work from the measuring pass to the writing pass, which visits the same
// fields in the same order. Only messages with maps, extension lists or a depth to count need one.
//
// The extension of a nested struct is visited in the middle of a content, but is sent at
// its end. So the measuring pass encodes each such value right away, into its [List].
type Encoder struct {
	sorters []sorter // one for each map type that this Encoder has met

	open  []*List // of the contents that are being measured, outermost first
	scope int     // where the innermost content's lists start in open
	depth int     // of the variants and bodies that are counted

	// fields holds bytes that are ready for the writing pass to copy: finished lists, and
	// the pairs from each [Early]. sizes has the length of each piece, after the number of
	// pairs for an Early. takenBytes and takenSizes are the writing pass's position in them.
	fields                 []byte
	sizes                  []int
	takenBytes, takenSizes int
}

// List gathers the values of one extension, from every instance of its struct. Its own
// Encoder serves the maps and extensions inside those values.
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

// Release returns e to its pool. It is safe after a failure, too.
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
	e.scope, e.depth, e.takenBytes, e.takenSizes = 0, 0, 0, 0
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

// Add counts one more value in the list with that ID, and returns the list for the caller
// to append the value to. wanted is false for a nil pointer: a list of only those is left out.
func (e *Encoder) Add(id uint8, wanted bool) *List {
	at := e.find(id)
	if at < 0 {
		l := lists.Get().(*List)
		l.id, at, e.open = id, len(e.open), append(e.open, l)
	}
	l := e.open[at]
	l.depth = e.depth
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
