package snapshot

import (
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// decoder builds a state from a snapshot and its baselines. This file reads which rows
// differ, and decode_columns.go and decode_blobs.go their values.
type decoder struct {
	tables    []wire.Table
	packPlain func(packer *wire.Packer, content []byte) error
	bitReader

	newest           *applied // of those that the replica holds, or nil
	now, last, older *applied // the last two are nil if there is no such baseline
	slope            int64
	additionsLeft    int   // how many more rows the input may add, or bytes by patches
	patchedSize      int64 // of the blobs that patches have made

	// The rest is memory to work in.
	drafts                               []draft // by table
	kept, keys, values, nonzero, indexes []uint32
}

// draft is a table that is being built from the baseline's.
type draft struct {
	*wire.Table
	now         *wire.Rows
	last, older wire.Rows

	kept    []run // the baseline's rows that are not removed
	changes []change
	added   []int32 // where each new row's words start
}

// run is rows that follow each other in the baseline's table, and in the new one.
type run struct{ last, now, count int }

func (a *applied) rows(table int) wire.Rows {
	if a == nil {
		return wire.Rows{}
	}
	return a.tables[table]
}

// decode fills in next. states are those that the replica holds.
func (d *decoder) decode(data []byte, states []*applied, next *applied) error {
	d.reset(data)
	d.now = next
	d.additionsLeft = 8 * len(data)
	d.patchedSize = 0
	d.drafts = resized(d.drafts, len(d.tables))
	plain, err := d.header(states)
	if err != nil {
		return err
	}
	if plain {
		d.plainMessage()
	} else {
		d.table(0)
		d.begin(d.tables[0].Path)
		d.zerosUpTo(d.end)
	}
	if !d.ok() {
		return d.err
	}
	return checkState(d.tables, next, len(data))
}

// zerosUpTo reads padding up to the bit at end.
func (d *decoder) zerosUpTo(end int) {
	for d.ok() && d.at < end {
		if d.bits(uint(min(32, end-d.at))) != 0 {
			d.malformed("bits other than zeros are left over, as if the sender declared other fields")
		}
	}
}

// startDraft returns the draft of a table, with no rows yet.
func (d *decoder) startDraft(index int) *draft {
	p := &d.drafts[index]
	p.Table = &d.tables[index]
	p.now = &d.now.tables[index]
	p.last = d.last.rows(index)
	p.older = d.older.rows(index)
	p.kept = p.kept[:0]
	p.changes = p.changes[:0]
	p.added = p.added[:0]
	clear(p.now.Blobs)
	like := d.newest.rows(index)
	p.now.Words = reuse(p.now.Words, len(like.Words))
	p.now.Blobs = reuse(p.now.Blobs, len(like.Blobs))
	return p
}

// keepTable makes a table, and those within it, the same as in the baseline.
func (d *decoder) keepTable(index int) {
	p := d.startDraft(index)
	p.now.Words = append(p.now.Words, p.last.Words...)
	p.now.Blobs = append(p.now.Blobs, p.last.Blobs...)
	d.keepGroup(&p.Group)
}

func (d *decoder) keepGroup(g *wire.Group) {
	for _, index := range g.Tables {
		d.keepTable(index)
	}
	for i := range g.Extensions {
		d.keepGroup(&g.Extensions[i])
	}
}

func (d *decoder) table(index int) {
	d.begin(d.tables[index].Path)
	sent := d.flag()
	if !sent {
		d.keepTable(index)
		return
	}
	p := d.startDraft(index)
	switch {
	case index == 0 && d.last == nil:
		p.addRow(nil)
	case index == 0:
		p.copyRows(0, 1)
		rootChanged := d.flag()
		if rootChanged {
			p.changes = append(p.changes, change{})
		}
	default:
		d.rows(p)
	}
	if d.ok() {
		findOlder(p.Table, p.changes, p.last.Words, p.older.Words)
		d.group(p, &p.Group)
	}
}

// rows reads which rows are removed, added and changed, and lays out the new table.
func (d *decoder) rows(p *draft) {
	before := rowCount(p.Table, p.last.Words)
	// The runs of kept rows are those between the runs of removed ones.
	d.kept = append(append(append(d.kept[:0], 0), d.rowSet(before)...), uint32(before))
	keptCount := 0
	for i := 0; i < len(d.kept); i += 2 {
		keptCount += int(d.kept[i+1] - d.kept[i])
	}

	added := int64(d.number(0))
	if !d.allow(added, (int64(keptCount)+added)*p.RowSize) {
		return
	}
	d.addedKeys(p, int(added))
	if d.ok() {
		p.now.Words = slices.Grow(p.now.Words, (keptCount+int(added))*p.Words)
		p.now.Blobs = slices.Grow(p.now.Blobs, (keptCount+int(added))*p.Blobs)
		p.merge(d.kept, d.keys)
		if added > 0 && firstUnordered(p.Table, p.now.Words) >= 0 {
			d.malformed("a new row's key is out of order, or is already there")
		}
	}
	if d.ok() {
		p.findChanges(d.rowSet(keptCount))
	}
}

// allow counts new rows, or the bytes that a patch adds, against the input's limits, before any
// memory is taken for them. size is the least that the state's size will then be.
func (d *decoder) allow(added, size int64) bool {
	if added > int64(d.additionsLeft) {
		d.fail(cursor.Faultf(message.ErrTooLarge, "%d new rows or bytes are more than one for each bit of the input", added))
	} else if size > maxSize {
		d.fail(sizeFault(size))
	} else {
		d.additionsLeft -= int(added)
	}
	return d.ok()
}

// rowSet reads a set among n rows, and returns the start and the end of each of its runs.
func (d *decoder) rowSet(n int) []uint32 {
	d.indexes = d.positions(d.indexes, n)
	if len(d.indexes)%2 == 1 {
		d.indexes = append(d.indexes, uint32(n))
	}
	return d.indexes
}

// addedKeys reads the keys of n new rows to d.keys, one after another.
func (d *decoder) addedKeys(p *draft, n int) {
	d.keys = resized(d.keys, n*len(p.Keys))
	for i := 0; i < len(p.Keys) && n > 0 && d.ok(); i++ {
		for row, word := range d.addedWords(p, &p.Keys[i], n, false) {
			d.keys[row*len(p.Keys)+i] = word
		}
	}
}

// merge fills the new table with the baseline's kept rows, and inserts a row of zeros for
// each new key, in order. kept has the start and the end of each run of kept rows.
func (p *draft) merge(kept, keys []uint32) {
	for ; len(kept) > 0; kept = kept[2:] {
		for from, end := int(kept[0]), int(kept[1]); from < end; {
			to := end
			if len(keys) > 0 {
				for to = from; to < end && compareKeys(p.Keys, p.last.Words[to*p.Words:], keys) < 0; {
					to++
				}
			}
			p.copyRows(from, to)
			if to < end {
				p.addRow(keys[:len(p.Keys)])
				keys = keys[len(p.Keys):]
			}
			from = to
		}
	}
	for key := range slices.Chunk(keys, len(p.Keys)) {
		p.addRow(key)
	}
}

func (p *draft) copyRows(from, to int) {
	if from < to {
		p.kept = append(p.kept, run{last: from, now: rowAt(p.Table, int32(len(p.now.Words))), count: to - from})
		p.now.Words = append(p.now.Words, p.last.Words[from*p.Words:to*p.Words]...)
		p.now.Blobs = append(p.now.Blobs, p.last.Blobs[from*p.Blobs:to*p.Blobs]...)
	}
}

func (p *draft) addRow(key []uint32) {
	p.added = append(p.added, int32(len(p.now.Words)))
	p.now.Words = append(append(p.now.Words, key...), make([]uint32, p.Words-len(key))...)
	p.now.Blobs = append(p.now.Blobs, make([]wire.Blob, p.Blobs)...)
}

// findChanges sets p.changes from a set among the kept rows.
func (p *draft) findChanges(set []uint32) {
	runs := p.kept
	passed := 0 // passed counts the rows in the runs before these
	for ; len(set) > 0; set = set[2:] {
		for row := int(set[0]); row < int(set[1]); row++ {
			for row-passed >= runs[0].count {
				passed += runs[0].count
				runs = runs[1:]
			}
			in := row - passed
			p.changes = append(p.changes, change{now: int32((runs[0].now + in) * p.Words), last: int32((runs[0].last + in) * p.Words)})
		}
	}
}

func (d *decoder) group(p *draft, g *wire.Group) {
	if len(g.Columns) > 0 && len(p.changes)+len(p.added) > 0 {
		d.columns(p, g.Columns)
	}
	for _, index := range g.Tables {
		if d.ok() {
			d.table(index)
		}
	}
	d.extensions(p, g.Extensions)
}

// extensions reads the extensions that end a group, and skips those that are not known.
func (d *decoder) extensions(p *draft, known []wire.Group) {
	for previous := -1; d.ok(); {
		d.begin(p.Path)
		id := pastEveryID
		length := int64(0)
		more := d.flag()
		if more {
			id = int(d.bits(8))
			length = int64(d.number(extensionLengthOrder))
		}
		if id <= previous {
			d.malformed("extension %d comes after extension %d", id, previous)
		}
		d.has(length)
		for ; len(known) > 0 && int(known[0].ID) < id && d.ok(); known = known[1:] {
			d.keepGroup(&known[0])
			if known[0].Required && len(p.added) > 0 {
				d.path = known[0].Path
				d.fail(cursor.Faultf(message.ErrMissing, "required extension %d is missing", known[0].ID))
			}
		}
		if id == pastEveryID || !d.ok() {
			return
		}
		end := d.at + int(length)
		if len(known) > 0 && int(known[0].ID) == id {
			d.group(p, &known[0])
			d.begin(known[0].Path)
			if d.at != end {
				d.malformed("extension %d does not have the length that it gives", id)
			}
			known = known[1:]
		} else if p.Skipped != nil {
			p.Skipped(uint8(id))
		}
		d.at = end
		previous = id
	}
}
