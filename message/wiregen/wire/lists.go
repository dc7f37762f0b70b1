package wire

import (
	"slices"
	"sync"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// The extensions of a nested struct are sent in lists at the end of the content, but each
// value is needed when its struct is read. So the decoder first skips ahead to the extension
// area, and opens a decoder on each list. It ignores any fault that it meets while skipping,
// because the real read will meet it too, and can name the field.

// openLists has an element for each extension that one content declares.
type openLists struct {
	declared []Extension
	of       []listDecoder
}

// listDecoder reads the values of one list.
type listDecoder struct {
	Decoder
	count     int // of the values; 0 if the list is absent
	instances int // of the struct, so far
}

var openListsPool = sync.Pool{New: func() any { return new(openLists) }}

// release returns o to its pool. After a failure it is not called, and the garbage
// collector takes the lists.
func (o *openLists) release() {
	for i := range o.of {
		if inner := o.of[i].lists; inner != nil {
			inner.release()
		}
	}
	clear(o.of)
	openListsPool.Put(o)
}

// Open finds the lists of the message or variant that starts here.
func (d *Decoder) Open(t *Tables, area int) { d.open(t, area, 1) }

// open finds the lists in the area that follows count values.
func (d *Decoder) open(t *Tables, area, count int) {
	declared := t.Areas[area].Extensions
	lists := openListsPool.Get().(*openLists)
	lists.declared, lists.of = declared, slices.Grow(lists.of[:0], len(declared))[:len(declared)]
	d.lists = lists

	ahead := d.c
	t.skip(&ahead, int64(count), t.Areas[area].Before)
	for seen := (cursor.IDSet{}); ahead.Len() > 0; {
		id, kind, value := ahead.Field(&seen)
		i := indexOf(declared, id)
		if ahead.Failed() || i < 0 || message.Kind(kind) != message.KindList || declared[i].Kind != message.KindList {
			continue
		}
		list := &lists.of[i]
		list.c = cursor.New(ahead.Buf[:ahead.Off])
		list.c.Off = ahead.Off - len(value)
		list.count = list.c.Count(Uvarint, NoLimit, 0)
		if !list.Failed() && declared[i].Area != NoArea {
			list.open(t, declared[i].Area, list.count)
		}
	}
}

// Next counts an instance of a struct, and returns the decoder of its value in the
// list with that ID. It returns nil if the list is absent or used up. Otherwise
// [Decoder.Return] must follow the value.
func (d *Decoder) Next(id uint8) *Decoder {
	list := &d.lists.of[indexOf(d.lists.declared, id)]
	list.instances++
	if list.instances > list.count {
		return nil
	}
	list.memory = d.memory
	list.depth = d.depth
	return &list.Decoder
}

// Return takes back the memory budget that [Decoder.Next] lent to a list.
func (d *Decoder) Return(list *Decoder) { d.memory = list.memory }

// check says what is wrong with the count of a list whose values have been read.
func (l *listDecoder) check() Fault {
	if l.Failed() {
		return cursor.Faultf(message.ErrMalformed, "its list has no valid count")
	}
	if l.count != l.instances {
		return cursor.Faultf(message.ErrMalformed, "its list has %d values for %d instances of the struct", l.count, l.instances)
	}
	return nil
}

// Op says what a [Step] skips.
type Op uint8

// The operations. Each comment says what is skipped. The last three repeat the Element of their [Step].
const (
	End          Op = iota // ends a sequence of steps
	SkipVarint             // bytes up to the first one below 0x80
	SkipCString            // bytes up to the first zero
	SkipUnion              // a number, and unless that is 0, a length and those bytes
	SkipTimes              // Times elements
	SkipOptional           // a flag, and unless that is 0, one element
	SkipCounted            // a count of that Form, and those elements
)

// Step skips one value, or several of fixed size.
type Step struct {
	Op    Op
	Form  Form
	Times int64
	Element
}

// Element says how to skip one value.
type Element struct {
	// Sequence is where its steps start in Tables.Steps. It is -1 if every value
	// takes Size bytes.
	Sequence int
	Size     int64
}

// skip moves c past n elements. An element that has a sequence of steps takes at least
// one byte, so a forged count cannot make the loop outlast the input.
func (t *Tables) skip(c *cursor.Cursor, n int64, e Element) {
	if e.Sequence < 0 {
		c.View(int(min(n*e.Size, NoLimit)))
		return
	}
	for ; n > 0 && !c.Failed(); n-- {
		for at := e.Sequence; t.Steps[at].Op != End; at++ {
			step := &t.Steps[at]
			var times int64
			switch step.Op {
			case SkipVarint:
				for c.Byte() >= 0x80 {
				}
			case SkipCString:
				c.SkipCString(NoLimit)
			case SkipUnion:
				if c.Uvarint(32) != 0 {
					c.View(c.Count(Uvarint, NoLimit, 1))
				}
			case SkipTimes:
				times = step.Times
			case SkipOptional:
				times = int64(Bit(c.Byte() != 0))
			case SkipCounted:
				times = int64(c.Count(step.Form, NoLimit, 1))
			}
			if step.Sequence < 0 {
				c.View(int(min(times*step.Size, NoLimit)))
			} else if times > 0 {
				t.skip(c, times, step.Element)
			}
		}
	}
}
