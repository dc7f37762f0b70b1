package snapshot

import (
	"errors"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// columns reads a group's columns for the changed rows and then for the added ones.
func (d *decoder) columns(p *patch, columns []wire.Column) {
	d.begin(p.Path)
	plain := d.flag()
	if len(p.changes) > 0 {
		d.columnsOf(p, columns, false, plain)
	}
	if len(p.added) > 0 {
		d.columnsOf(p, columns, true, plain)
	}
}

func (d *decoder) columnsOf(p *patch, columns []wire.Column, added, plain bool) {
	for ; len(columns) > 0 && d.ok(); columns = columns[1:] {
		if !plain {
			d.begin(p.Path)
			skipped := d.number(0)
			if skipped > uint32(len(columns)) {
				d.malformed("%d columns are skipped where %d are left", skipped, len(columns))
			}
			if !d.ok() || int(skipped) == len(columns) {
				return
			}
			columns = columns[skipped:]
		}
		c := &columns[0]
		switch d.begin(c.Path); {
		case isBlob(c):
			d.blobs(p, c, added, plain)
		case added:
			for i, word := range d.addedWords(p, c, len(p.added), plain) {
				p.now.Words[int(p.added[i])+c.At] = word
			}
		default:
			d.changedWords(p, c, plain)
		}
	}
}

// A form says how a column's numbers are written.
type form uint8

const (
	denseForm form = iota
	sparseForm
	plainForm
)

// form reads a column's form, unless its whole group is plain.
func (d *decoder) form(plainGroup bool) form {
	switch {
	case plainGroup:
		return plainForm
	case !d.flag():
		return denseForm
	case !d.flag():
		return sparseForm
	}
	return plainForm
}

// list reads the order and the n numbers of a dense or a sparse list.
func (d *decoder) list(f form, n int) []uint32 {
	d.values = resized(d.values, n)
	order := uint(d.number(0))
	if order > 31 {
		d.malformed("the order %d is over 31", order)
		return nil
	}
	if f == denseForm {
		d.numbers(d.values, order)
		return d.values
	}
	d.indexes = d.positions(d.indexes, n)
	d.nonzero = resized(d.nonzero, len(d.indexes))
	d.numbers(d.nonzero, order)
	clear(d.values)
	for i, index := range d.indexes {
		d.values[index] = d.nonzero[i] + 1
	}
	return d.values
}

func (d *decoder) plainWords(c *wire.Column, n int) []uint32 {
	d.values = resized(d.values, n)
	for i := 0; i < n && d.ok(); i++ {
		switch c.Kind {
		case wire.FixedColumn:
			d.values[i] = d.bits(uint(c.Bits))
		case wire.VarintColumn:
			d.values[i] = widthOf(c).wrap(d.varint())
		default:
			d.values[i] = widthOf(c).restore(d.varint(), 0)
		}
	}
	return d.values
}

// addedWords reads and returns a column's words in n new rows.
func (d *decoder) addedWords(p *patch, c *wire.Column, n int, plainGroup bool) []uint32 {
	f := d.form(plainGroup)
	if f == plainForm {
		return d.plainWords(c, n)
	}
	width, step, fromPrevious := widthOf(c), keyStep(p.Table, c), d.flag()
	words := d.list(f, n)
	var previous, predicted uint32
	for i, residual := range words {
		if fromPrevious {
			predicted = previous + step
		}
		previous = width.restore(residual, predicted)
		words[i] = previous
	}
	return words
}

func (d *decoder) changedWords(p *patch, c *wire.Column, plainGroup bool) {
	now, older, changes, at := p.now.Words, p.older.Words, p.changes, int32(c.At)
	f := d.form(plainGroup)
	if f == plainForm {
		for i, word := range d.plainWords(c, len(changes)) {
			now[changes[i].now+at] = word
		}
		return
	}
	width, slope, onLine := widthOf(c), d.slope, d.flag()
	for i, residual := range d.list(f, len(changes)) {
		row := changes[i]
		word := &now[row.now+at] // which is the baseline's so far
		predicted := *word
		if onLine && row.older >= 0 {
			predicted += width.extrapolate(predicted-older[row.older+at], slope)
		}
		*word = width.restore(residual, predicted)
	}
}

func (d *decoder) blobs(p *patch, c *wire.Column, added, plainGroup bool) {
	n := len(p.changes)
	if added {
		n = len(p.added)
	}
	var lengths []uint32
	if f := d.form(plainGroup); f == plainForm {
		d.values = resized(d.values, n)
		d.numbers(d.values, plainLengthOrder)
		lengths = d.values
	} else {
		lengths = d.list(f, n)
	}
	for i, length := range lengths {
		switch {
		case length == 0:
		case !d.ok():
			return
		case added:
			p.now.Blobs[rowAt(p.Table, p.added[i])*p.Blobs+c.At] = d.blob(c, int64(length-1))
		default:
			p.now.Blobs[rowAt(p.Table, p.changes[i].now)*p.Blobs+c.At] = d.blob(c, int64(length-1))
		}
	}
}

// blob reads and checks the bytes of one text or content.
func (d *decoder) blob(c *wire.Column, length int64) (blob wire.Blob) {
	if !d.has(8*length) || length == 0 {
		return blob
	}
	return d.checkedBlob(c, d.bytes(int(length)))
}

// checkedBlob checks a text or a content, and returns a blob that keeps bytes.
func (d *decoder) checkedBlob(c *wire.Column, bytes []byte) wire.Blob {
	if c.Kind == wire.TextColumn {
		if len(bytes) > c.Limit {
			d.fail(wire.TooLong(len(bytes), c.Limit))
		}
		return wire.Blob{Text: string(bytes)}
	}
	memory, err := c.CheckContent(bytes)
	var bad *message.Error
	if errors.As(err, &bad) {
		d.fail(cursor.Faultf(bad.Err, "in the value%s, at its byte %d: %s", bad.Field, bad.Offset, bad.Reason))
	} else if d.memoryLeft -= memory; d.memoryLeft < 0 {
		d.fail(cursor.Faultf(message.ErrTooLarge, "the values need more memory than the budget of %s", budget.Description))
	}
	return wire.Blob{Content: bytes, Memory: memory}
}
