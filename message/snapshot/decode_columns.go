package snapshot

import "github.com/gamewire/gamewire/message/wiregen/wire"

// columns reads a group's columns for the changed rows and then for the added ones.
func (d *decoder) columns(p *draft, columns []wire.Column) {
	d.begin(p.Path)
	raw := d.flag()
	if len(p.changes) > 0 {
		d.columnsOf(p, columns, false, raw)
	}
	if len(p.added) > 0 {
		d.columnsOf(p, columns, true, raw)
	}
}

func (d *decoder) columnsOf(p *draft, columns []wire.Column, added, raw bool) {
	for ; len(columns) > 0 && d.ok(); columns = columns[1:] {
		if !raw {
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
		d.begin(c.Path)
		switch {
		case isBlob(c):
			d.blobs(p, c, added, raw)
		case added:
			for i, word := range d.addedWords(p, c, len(p.added), raw) {
				p.now.Words[int(p.added[i])+c.At] = word
			}
		default:
			d.changedWords(p, c, raw)
		}
	}
}

// A form says how a column's numbers are written.
type form uint8

const (
	denseForm form = iota
	sparseForm
	rawForm
)

// form reads a column's form, unless its whole group is raw.
func (d *decoder) form(rawGroup bool) form {
	switch {
	case rawGroup:
		return rawForm
	case !d.flag():
		return denseForm
	case !d.flag():
		return sparseForm
	}
	return rawForm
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

func (d *decoder) rawWords(c *wire.Column, n int) []uint32 {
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
func (d *decoder) addedWords(p *draft, c *wire.Column, n int, rawGroup bool) []uint32 {
	f := d.form(rawGroup)
	if f == rawForm {
		return d.rawWords(c, n)
	}
	width := widthOf(c)
	step := keyStep(p.Table, c)
	fromPrevious := d.flag()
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

// changedWords reads a column of the changed rows, whose words are the baseline's so far.
func (d *decoder) changedWords(p *draft, c *wire.Column, rawGroup bool) {
	now := p.now.Words[c.At:]
	changes := p.changes
	f := d.form(rawGroup)
	if f == rawForm {
		for i, word := range d.rawWords(c, len(changes)) {
			now[changes[i].now] = word
		}
		return
	}
	onLine := d.flag()
	residuals := d.list(f, len(changes))
	width := widthOf(c)
	for i, residual := range residuals {
		row := changes[i]
		predicted := now[row.now]
		if onLine && row.older >= 0 {
			predicted += width.extrapolate(predicted-p.older.Words[int(row.older)+c.At], d.slope)
		}
		now[row.now] = width.restore(residual, predicted)
	}
}
