package snapshot

import (
	"bytes"
	"slices"

	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// This file finds how a table differs from the baseline's. The processor cannot predict
// whether a row has changed, so the loops over all rows avoid branching on that.

// difference is how one table differs from the baseline's.
type difference struct {
	*wire.Table
	now, last, older *wire.PackedRows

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

// setTo makes s the rows that have a 1 in members.
func (s *rowSet) setTo(members []uint8) {
	bounds := resized(*s, len(members))
	n := 0
	inside := uint8(0)
	for row, member := range members {
		bounds[n] = uint32(row)
		n += int(member ^ inside)
		inside = member
	}
	*s = bounds[:n]
}

// write writes a set among n rows. A run that goes on to the last needs no end.
func (s rowSet) write(w *bitWriter, n int) {
	if last := len(s) - 1; last >= 0 && s[last] == uint32(n) {
		s = s[:last]
	}
	w.positions(s)
}

func (p *published) rows(table int) *wire.PackedRows {
	if p == nil {
		return &noRows
	}
	return &p.Tables[table]
}

// noRows stands for each table of a missing baseline. It is never written to.
var noRows wire.PackedRows

func (p *published) blob(s wire.Span) []byte { return p.Bytes[s.Start:s.End] }

// compare sets d to the difference of the table with that index.
func (e *encoder) compare(d *difference, index int) {
	d.Table = &e.tables[index]
	d.now = e.now.rows(index)
	d.last = e.last.rows(index)
	d.older = e.older.rows(index)
	d.removed = d.removed[:0]
	d.changes = d.changes[:0]
	d.added = d.added[:0]
	switch {
	case index > 0:
		e.compareRows(d)
	case e.last == nil:
		d.added = append(d.added, 0)
	case !slices.Equal(d.now.Words, d.last.Words) || e.blobsDiffer(d, 0, 0):
		d.changes = append(d.changes, change{})
	}
	findOlder(d.Table, d.changes, d.last.Words, d.older.Words)
}

// compareRows walks the two tables side by side, in the order of their keys.
func (e *encoder) compareRows(d *difference) {
	now := d.now.Words
	last := d.last.Words
	stride := d.Words
	rows := rowCount(d.Table, now)
	lastRows := rowCount(d.Table, last)
	e.differs = resized(e.differs, rows)
	d.changes = resized(d.changes, rows)
	var row, lastRow, kept, changed int
	for row < rows || lastRow < lastRows {
		a := now[row*stride:]
		b := last[lastRow*stride:]
		differs := compareRun(e.differs[kept:], a, b, len(d.Keys), stride)
		for i := 0; d.Blobs > 0 && i < len(differs); i++ {
			differs[i] |= wire.Bit(e.blobsDiffer(d, row+i, lastRow+i))
		}
		changed += listChanges(d.changes[changed:], differs, int32(row*stride), int32(lastRow*stride), int32(stride))
		switch n := len(differs); {
		case n > 0:
			row += n
			lastRow += n
			kept += n
		case len(b) == 0 || len(a) > 0 && compareKeys(d.Keys, a, b) < 0:
			d.added = append(d.added, int32(row*stride))
			row++
		default:
			d.removed.add(lastRow)
			lastRow++
		}
	}
	d.changes = d.changes[:changed]
	d.changed.setTo(e.differs[:kept])
}

// compareRun compares the rows at the start of a and b for as long as their keys are the
// same. It returns a prefix of differs with an element for each of those rows: 1 if the
// row has changed, and 0 if not.
func compareRun(differs []uint8, a, b []uint32, keys, stride int) []uint8 {
	a = a[:min(len(a), len(b))]
	b = b[:len(a)]
	n := 0
	for at := 0; at < len(a); n++ {
		keyEnd := at + keys
		end := at + stride
		for ; at < keyEnd; at++ {
			if a[at] != b[at] {
				return differs[:n]
			}
		}
		var anyBit uint32
		for ; at < end; at++ {
			anyBit |= a[at] ^ b[at]
		}
		differs[n] = wire.Bit(anyBit != 0)
	}
	return differs[:n]
}

// listChanges stores a change for each row of a run that differs, and returns how many
// do. The run's words start at now and last in the two tables.
func listChanges(changes []change, differs []uint8, now, last, stride int32) (n int) {
	for _, bit := range differs {
		changes[n].now = now
		changes[n].last = last
		n += int(bit)
		now += stride
		last += stride
	}
	return n
}

func (e *encoder) blobsDiffer(d *difference, row, lastRow int) bool {
	for i := range d.Blobs {
		if !bytes.Equal(e.now.blob(d.now.Blobs[row*d.Blobs+i]), e.last.blob(d.last.Blobs[lastRow*d.Blobs+i])) {
			return true
		}
	}
	return false
}
