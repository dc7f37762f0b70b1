package wire

import (
	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/cursor"
)

// A body is a nested struct that is sent as a variant is, but with no number. A type can
// contain itself only through one of the two, so counting them bounds the stack.

// Enter counts a variant or a body, and reports false if it lies too deep. Otherwise
// [Encoder.Leave] must follow it.
func (e *Encoder) Enter() bool {
	e.depth++
	return e.depth <= cursor.MaxDepth
}

// Leave undoes [Encoder.Enter].
func (e *Encoder) Leave() { e.depth-- }

// TooDeep is the fault of a value that [Encoder.Enter] refuses.
func TooDeep() Fault { return cursor.DepthFault() }

// Enter counts the variant or the body at that offset. It returns false if d has failed, or
// fails now because it lies too deep or is past the budget. Otherwise [Decoder.Leave] must follow it.
func (d *Decoder) Enter(at int) bool {
	d.depth++
	if d.depth > cursor.MaxDepth {
		d.c.Fail(at, cursor.DepthFault())
	}
	return !d.Failed() && d.take(at, budget.Level(d.depth))
}

// Leave undoes [Decoder.Enter].
func (d *Decoder) Leave() {
	d.memory.needed += budget.Level(d.depth)
	d.depth--
}

// BeginBody reads a body's length and enters it, unless it fails. Until [Decoder.EndBody],
// the input ends where the body does.
func (d *Decoder) BeginBody() Outer {
	at, outer := d.c.Off, Outer{d.c.End, d.lists}
	size := d.c.Count(Uvarint, NoLimit, 1)
	if d.Enter(at) {
		d.lists = nil
		d.c.SetEnd(d.c.Off + size)
	}
	return outer
}

// EndBody returns to the content around a body.
func (d *Decoder) EndBody(outer Outer) {
	d.Leave()
	d.EndVariant(outer)
}
