package snapshot

import "github.com/gamewire/gamewire/message/wiregen/wire"

// encoder writes one state as changes from its baselines. compare.go finds the rows that
// differ, and encode_columns.go and encode_blobs.go write their values.
type encoder struct {
	tables []wire.Table
	out    bitWriter

	transition // that body holds
	body       bitWriter
	additions  int // the new rows, and the bytes by which patches make blobs grow
	slope      int64

	// The rest is memory to work in.
	differences []difference // by table
	differs     []uint8      // for each kept row of the table that is being compared
	idleWriters []*bitWriter
	lists       listWriter
	blobChanges []blobChange
	differ      differ
}

// reset empties e.out.
func (e *encoder) reset() {
	e.out.bitPosition = bitPosition{}
	e.transition = transition{}
}

// encode appends a snapshot to e.out, from its third byte on.
func (e *encoder) encode(change transition, highSeq uint32) {
	// Full snapshots for players who have changed rooms differ in the header alone.
	if change != e.transition {
		e.transition = change
		e.slope = change.baselines.slope()
		e.additions = 0
		e.differences = resized(e.differences, len(e.tables))
		e.body.bitPosition = bitPosition{}
		e.table(&e.body, 0)
	}
	w := &e.out
	start := w.whole()
	header{change.baselines, highSeq}.write(w)
	w.include(&e.body)
	w.align()
	// A replica takes at most one addition for each bit, and those that are all alike can take less.
	for size := sequenceSize + w.whole() - start; size*8 < e.additions; size++ {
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
		e.additions += len(d.added)
	} else if e.last != nil {
		w.flag(len(d.changes) > 0)
	}
	groupChanged := e.group(w, d, &d.Group)
	if groupChanged || len(d.removed)+len(d.added)+len(d.changes) > 0 {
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
		x := &g.Extensions[i]
		body := e.borrowWriter()
		extensionChanged := e.group(body, d, x)
		if extensionChanged || x.Required && len(d.added) > 0 {
			w.bits(1<<8|uint64(x.ID), 9)
			w.number(uint32(body.length), extensionLengthOrder)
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
	e.idleWriters = e.idleWriters[:last]
	w.bitPosition = bitPosition{}
	return w
}
