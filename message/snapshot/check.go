package snapshot

import (
	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// checkState checks what only a whole state shows, and sets its size and each table's
// Starts. Errors have the offset end.
func checkState(tables []wire.Table, state *applied, end int) error {
	state.size = 0
	for i := range tables {
		t := &tables[i]
		rows := &state.tables[i]
		if i > 0 {
			if fault := link(t, rows, &tables[t.Parent], state.tables[t.Parent].Words); fault != nil {
				return newError(fault, t.Path, end)
			}
		}
		if !timesFit(t, &t.Group, rows.Words) {
			return newError(cursor.TimeFault(), t.Path, end)
		}
		state.size += int64(rowCount(t, rows.Words)) * t.RowSize
		for i := range rows.Blobs {
			state.size += int64(len(rows.Blobs[i].Text) + len(rows.Blobs[i].Content))
		}
	}
	if state.size > maxSize {
		return newError(sizeFault(state.size), tables[0].Path, end)
	}
	return nil
}

// link finds the rows of t that belong to each row of its parent.
func link(t *wire.Table, rows *wire.Rows, parent *wire.Table, parentWords []uint32) wire.Fault {
	parents := rowCount(parent, parentWords)
	count := rowCount(t, rows.Words)
	rows.Starts = append(reuse(rows.Starts, parents), 0)
	row := 0
	for i := range parents {
		first := row
		if len(parent.Keys) == 0 {
			row = count
		}
		for row < count && compareKeys(parent.Keys, rows.Words[row*t.Words:], parentWords[i*parent.Words:]) == 0 {
			row++
		}
		switch n := row - first; {
		case n > t.Limit:
			return wire.TooLong(n, t.Limit)
		case t.Array && n > 0 && (n < t.Limit || rows.Words[(row-1)*t.Words+len(parent.Keys)] != uint32(n-1)):
			return cursor.Faultf(message.ErrMalformed, "the rows are not the %d elements of the array", t.Limit)
		}
		rows.Starts = append(rows.Starts, row)
	}
	if rows.Starts[parents] < count {
		return cursor.Faultf(message.ErrMalformed, "a row belongs to no row of %s", parent.Path)
	}
	return nil
}

// endOfTime is the start of the year 10000, in microseconds since that of the year 1.
const endOfTime = 315_537_897_600_000_000

func timesFit(t *wire.Table, g *wire.Group, words []uint32) bool {
	for i := range g.Columns {
		for at := g.Columns[i].At; g.Columns[i].Time && at < len(words); at += t.Words {
			if wire.Join(words[at], words[at+1]) >= endOfTime {
				return false
			}
		}
	}
	for i := range g.Extensions {
		if !timesFit(t, &g.Extensions[i], words) {
			return false
		}
	}
	return true
}
