package snapshot

import (
	"bytes"

	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// encoder writes one state as changes from its baselines. This file finds the rows that
// differ, and encode_columns.go writes their values.
type encoder struct {
	tables []wire.Table
	out    bitWriter

	now, last, older *published // the last two are nil if there is no such baseline
	slope            int64
	addedRows        int
	addedMemory      int64 // that those rows take in a value

	// The rest is memory to work in.
	differences []difference // by table
	idleWriters []*bitWriter
	lists       listWriter
}

// difference is how one table differs from the baseline's.
type difference struct {
	*wire.Table
	now, last, older wire.PackedRows

	removed rowSet // among the baseline's rows
	changed rowSet // among those that are not removed
	changes []change
	added   []int32 // where each new row's words start
}

// rowSet is a set of rows, as the indexes at which a run of members starts or ends.
type rowSet []uint32

// add adds a row that is past all those in s.
func (s *rowSet) add(row int) {
	if last := len(*s) - 1; last >= 0 && (*s)[last] == uint32(row) {
		(*s)[last]++
	} else {
		*s = append(*s, uint32(row), uint32(row)+1)
	}
}

// write writes a set among n rows. A run that goes on to the last needs no end.
func (s rowSet) write(w *bitWriter, n int) {
	if last := len(s) - 1; last >= 0 && s[last] == uint32(n) {
		s = s[:last]
	}
	w.positions(s)
}

func (e *encoder) encode(h header, now, last, older *published) {
	w := &e.out
	start := w.whole
	e.now, e.last, e.older, e.slope = now, last, older, h.slope()
	e.addedRows, e.addedMemory = 0, 0
	if w.number(h.age, 0); h.age == 0 {
		w.number(h.highSeq, 0)
		e.last = nil
	} else {
		w.number(h.gap, 0)
	}
	if h.gap == 0 {
		e.older = nil
	}
	e.differences = resized(e.differences, len(e.tables))
	e.table(w, 0)
	w.align()

	// To bound what a small input can make it allocate, a replica allows one new row for
	// each bit, within a message's memory budget. Rows that are all alike can take less.
	for size := 2 + w.whole - start; 8*size < e.addedRows || budget.Total(int64(size)) < e.addedMemory; size++ {
		w.bits(0, 8)
	}
}

// table writes a table and those within it, and reports whether any has changed.
func (e *encoder) table(w *bitWriter, index int) bool {
	d := &e.differences[index]
	e.compare(d, index)
	start := w.bitPosition
	w.flag(true)
	if index > 0 {
		rows := rowCount(d.Table, d.last.Words)
		d.removed.write(w, rows)
		w.number(uint32(len(d.added)), 0)
		for i := 0; i < len(d.Keys) && len(d.added) > 0; i++ {
			e.addedWords(w, d, &d.Keys[i], false)
		}
		d.changed.write(w, rowCount(d.Table, d.now.Words)-len(d.added))
		e.addedRows, e.addedMemory = e.addedRows+len(d.added), e.addedMemory+int64(len(d.added))*d.RowMemory
	} else if e.last != nil {
		w.flag(len(d.changes) > 0)
	}
	if e.group(w, d, &d.Group) || len(d.removed)+len(d.added)+len(d.changes) > 0 {
		return true
	}
	w.bitPosition = start
	w.flag(false)
	return false
}

// group writes a group, and reports whether anything in it has changed.
func (e *encoder) group(w *bitWriter, d *difference, g *wire.Group) (changed bool) {
	if len(g.Columns) > 0 && len(d.changes)+len(d.added) > 0 {
		changed = e.columns(w, d, g.Columns)
	}
	for _, index := range g.Tables {
		changed = e.table(w, index) || changed
	}
	for i := range g.Extensions {
		// An extension's length comes before it, so it is written elsewhere first.
		x, body := &g.Extensions[i], e.borrowWriter()
		if e.group(body, d, x) || x.Required && len(d.added) > 0 {
			w.bits(1<<8|uint64(x.ID), 9)
			w.number(uint32(body.length()), extensionLengthOrder)
			w.include(body)
			changed = true
		}
		e.idleWriters = append(e.idleWriters, body)
	}
	w.flag(false)
	return changed
}

// borrowWriter returns an empty writer, which the caller puts back in e.idleWriters.
func (e *encoder) borrowWriter() *bitWriter {
	last := len(e.idleWriters) - 1
	if last < 0 {
		return new(bitWriter)
	}
	w := e.idleWriters[last]
	e.idleWriters, w.bitPosition = e.idleWriters[:last], bitPosition{}
	return w
}

func (p *published) rows(table int) wire.PackedRows {
	if p == nil {
		return wire.PackedRows{}
	}
	return p.Tables[table]
}

func (p *published) blob(s wire.Span) []byte { return p.Bytes[s.Start:s.End] }

// compare sets d to the difference of the table with that index.
func (e *encoder) compare(d *difference, index int) {
	d.Table, d.now, d.last, d.older = &e.tables[index], e.now.rows(index), e.last.rows(index), e.older.rows(index)
	d.removed, d.changed, d.changes, d.added = d.removed[:0], d.changed[:0], d.changes[:0], d.added[:0]
	switch {
	case index > 0:
		e.compareRows(d)
	case e.last == nil:
		d.added = append(d.added, 0)
	case firstDifference(d.now.Words, d.last.Words) < d.Words || e.blobsDiffer(d, 0, 0):
		d.changes = append(d.changes, change{})
	}
	findOlder(d.Table, d.changes, d.last.Words, d.older.Words)
}

// compareRows walks the two tables side by side, in the order of their keys.
func (e *encoder) compareRows(d *difference) {
	now, last, stride := d.now.Words, d.last.Words, d.Words
	row, lastRow, kept := 0, 0, 0
	for row*stride < len(now) && lastRow*stride < len(last) {
		a, b := now[row*stride:][:stride], last[lastRow*stride:][:stride]
		switch same := firstDifference(a, b); {
		case same >= len(d.Keys):
			if same < stride || d.Blobs > 0 && e.blobsDiffer(d, row, lastRow) {
				d.changed.add(kept)
				d.changes = append(d.changes, change{now: int32(row * stride), last: int32(lastRow * stride)})
			}
			row, lastRow, kept = row+1, lastRow+1, kept+1
		case compareKeys(d.Keys, a, b) < 0:
			d.added = append(d.added, int32(row*stride))
			row++
		default:
			d.removed.add(lastRow)
			lastRow++
		}
	}
	for ; row*stride < len(now); row++ {
		d.added = append(d.added, int32(row*stride))
	}
	for ; lastRow*stride < len(last); lastRow++ {
		d.removed.add(lastRow)
	}
}

// firstDifference returns how many words are the same at the start of a and b.
func firstDifference(a, b []uint32) int {
	b = b[:len(a)]
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return len(a)
}

func (e *encoder) blobsDiffer(d *difference, row, lastRow int) bool {
	for i := range d.Blobs {
		if !bytes.Equal(e.now.blob(d.now.Blobs[row*d.Blobs+i]), e.last.blob(d.last.Blobs[lastRow*d.Blobs+i])) {
			return true
		}
	}
	return false
}
