package main

import (
	"encoding/binary"
	"math"

	"github.com/gamewire/gamewire/internal/dev/traces"
)

// This is the delta coder that teams write by hand. For each entity that has changed it
// sends the gap to its ID, a mask of its changed fields, and a zigzag varint for each. A
// mask of 0x80 alone removes an entity. It trusts its input, takes entities only in the
// order of their IDs, and has no header.

const removedMask = 0x80

// deltaRow is an entity's quantised fields, of which the coder uses the first few.
type deltaRow struct {
	id     uint32
	fields [7]int32
}

// A deltaShape moves the entities of a world T to rows and back.
type deltaShape[T any] struct {
	fields   int
	quantise func(rows []deltaRow, world *T) []deltaRow
	restore  func(world *T, rows []deltaRow)
	checksum func(*T) int
}

// steps quantises x, and refuses what does not fit, as the generated code does.
func steps(x float32, step float64) int32 {
	n := math.Floor(float64(x)/step + 0.5)
	if !(math.MinInt32 <= n && n <= math.MaxInt32) {
		panic("out of range")
	}
	return int32(n)
}

func fromSteps(n int32, step float64) float32 { return float32(float64(n) * step) }

var crowdShape = deltaShape[traces.Crowd]{
	fields: 3,
	quantise: func(rows []deltaRow, world *traces.Crowd) []deltaRow {
		rows = withLength(rows, len(world.Walkers))
		for i := range rows {
			w, row := &world.Walkers[i], &rows[i]
			row.id, row.fields[0], row.fields[1], row.fields[2] = w.ID, steps(w.X, 0.01), steps(w.Y, 0.01), steps(w.Z, 0.01)
		}
		return rows
	},
	restore: func(world *traces.Crowd, rows []deltaRow) {
		world.Walkers = withLength(world.Walkers, len(rows))
		for i := range rows {
			w, f := &world.Walkers[i], &rows[i].fields
			w.ID, w.X, w.Y, w.Z = rows[i].id, fromSteps(f[0], 0.01), fromSteps(f[1], 0.01), fromSteps(f[2], 0.01)
		}
	},
	checksum: func(world *traces.Crowd) int {
		last := world.Walkers[len(world.Walkers)-1]
		return len(world.Walkers) + int(last.ID) + int(100*(last.X+last.Y+last.Z))
	},
}

var pileShape = deltaShape[traces.Pile]{
	fields: 7,
	quantise: func(rows []deltaRow, world *traces.Pile) []deltaRow {
		rows = withLength(rows, len(world.Bodies))
		for i := range rows {
			b, f := &world.Bodies[i], &rows[i].fields
			rows[i].id, f[0], f[1], f[2] = b.ID, steps(b.X, 0.01), steps(b.Y, 0.01), steps(b.Z, 0.01)
			f[3], f[4], f[5], f[6] = steps(b.QX, 0.002), steps(b.QY, 0.002), steps(b.QZ, 0.002), steps(b.QW, 0.002)
		}
		return rows
	},
	restore: func(world *traces.Pile, rows []deltaRow) {
		world.Bodies = withLength(world.Bodies, len(rows))
		for i := range rows {
			b, f := &world.Bodies[i], &rows[i].fields
			b.ID, b.X, b.Y, b.Z = rows[i].id, fromSteps(f[0], 0.01), fromSteps(f[1], 0.01), fromSteps(f[2], 0.01)
			b.QX, b.QY, b.QZ, b.QW = fromSteps(f[3], 0.002), fromSteps(f[4], 0.002), fromSteps(f[5], 0.002), fromSteps(f[6], 0.002)
		}
	},
	checksum: func(world *traces.Pile) int {
		first := world.Bodies[0]
		return len(world.Bodies) + int(first.ID) + int(100*(first.X+first.Y+first.Z+first.QX+first.QY+first.QZ+first.QW))
	},
}

func withLength[E any](s []E, n int) []E {
	if n > cap(s) {
		return make([]E, n, 2*n)
	}
	return s[:n]
}

// appendDelta appends how now differs from last.
func appendDelta(b []byte, now, last []deltaRow, fields int) []byte {
	var previousID uint32
	var zero deltaRow
	for len(now) > 0 || len(last) > 0 {
		if len(now) == 0 || len(last) > 0 && last[0].id < now[0].id {
			b = append(binary.AppendUvarint(b, uint64(last[0].id-previousID)), removedMask)
			previousID, last = last[0].id, last[1:]
			continue
		}
		row, before := &now[0], &zero
		now = now[1:]
		if len(last) > 0 && last[0].id == row.id {
			before, last = &last[0], last[1:]
			var differing int32
			for i, n := range row.fields[:fields] {
				differing |= n ^ before.fields[i]
			}
			if differing == 0 {
				continue
			}
		}
		b = append(binary.AppendUvarint(b, uint64(row.id-previousID)), 0)
		maskAt, mask := len(b)-1, byte(0)
		for i, n := range row.fields[:fields] {
			if d := n - before.fields[i]; d != 0 {
				b, mask = binary.AppendUvarint(b, uint64(uint32(d<<1^d>>31))), mask|1<<i
			}
		}
		b[maskAt], previousID = mask, row.id
	}
	return b
}

// applyDelta appends to now the rows that b makes of last.
func applyDelta(now, last []deltaRow, b []byte) []deltaRow {
	var id uint32
	for len(b) > 0 {
		gap, n := binary.Uvarint(b)
		mask := b[n]
		id, b = id+uint32(gap), b[n+1:]
		for len(last) > 0 && last[0].id < id {
			now, last = append(now, last[0]), last[1:]
		}
		if len(last) > 0 && last[0].id == id {
			now, last = append(now, last[0]), last[1:]
		} else {
			now = append(now, deltaRow{id: id})
		}
		if mask == removedMask {
			now = now[:len(now)-1]
			continue
		}
		fields := &now[len(now)-1].fields
		for i := 0; mask != 0; i, mask = i+1, mask>>1 {
			if mask&1 != 0 {
				u, n := binary.Uvarint(b)
				fields[i], b = fields[i]+(int32(u>>1)^-int32(u&1)), b[n:]
			}
		}
	}
	return append(now, last...)
}

// deltas returns the hand-written coder's message for each state, against the one that is
// lag ticks older.
func deltas[T any](shape deltaShape[T], states []T, lag int) (messages [][]byte) {
	for tick := range states {
		var last []deltaRow
		if tick >= lag {
			last = shape.quantise(nil, &states[tick-lag])
		}
		messages = append(messages, appendDelta(nil, shape.quantise(nil, &states[tick]), last, shape.fields))
	}
	return messages
}
