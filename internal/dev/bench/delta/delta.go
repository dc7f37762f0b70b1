// Package delta is the delta coder that teams write by hand. For each entity that has changed it
// sends the gap to its ID, a mask of its changed fields, and a zigzag varint for each. A
// mask of 0x80 alone removes an entity. It trusts its input, takes entities only in the
// order of their IDs, and has no header.
package delta

import (
	"encoding/binary"
	"math"

	"github.com/gamewire/gamewire/internal/dev/traces"
)

const removedMask = 0x80

// Row is an entity's quantised fields, of which the coder uses the first few.
type Row struct {
	ID     uint32
	Fields [7]int32
}

// A Shape moves the entities of a world T to rows and back.
type Shape[T any] struct {
	Fields   int
	Quantise func(rows []Row, world *T) []Row
	Restore  func(world *T, rows []Row)
	Checksum func(*T) int
}

// Steps quantises x, and refuses what does not fit, as the generated code does.
func Steps(x float32, step float64) int32 {
	n := math.Floor(float64(x)/step + 0.5)
	if !(math.MinInt32 <= n && n <= math.MaxInt32) {
		panic("out of range")
	}
	return int32(n)
}

func fromSteps(n int32, step float64) float32 { return float32(float64(n) * step) }

// Crowd is the shape of a world of positions.
var Crowd = Shape[traces.Crowd]{
	Fields: 3,
	Quantise: func(rows []Row, world *traces.Crowd) []Row {
		rows = withLength(rows, len(world.Walkers))
		for i := range rows {
			w, row := &world.Walkers[i], &rows[i]
			row.ID, row.Fields[0], row.Fields[1], row.Fields[2] = w.ID, Steps(w.X, 0.01), Steps(w.Y, 0.01), Steps(w.Z, 0.01)
		}
		return rows
	},
	Restore: func(world *traces.Crowd, rows []Row) {
		world.Walkers = withLength(world.Walkers, len(rows))
		for i := range rows {
			w, f := &world.Walkers[i], &rows[i].Fields
			w.ID, w.X, w.Y, w.Z = rows[i].ID, fromSteps(f[0], 0.01), fromSteps(f[1], 0.01), fromSteps(f[2], 0.01)
		}
	},
	Checksum: func(world *traces.Crowd) int {
		last := world.Walkers[len(world.Walkers)-1]
		return len(world.Walkers) + int(last.ID) + int(100*(last.X+last.Y+last.Z))
	},
}

// Pile is the shape of a world of rigid bodies.
var Pile = Shape[traces.Pile]{
	Fields: 7,
	Quantise: func(rows []Row, world *traces.Pile) []Row {
		rows = withLength(rows, len(world.Bodies))
		for i := range rows {
			b, f := &world.Bodies[i], &rows[i].Fields
			rows[i].ID, f[0], f[1], f[2] = b.ID, Steps(b.X, 0.01), Steps(b.Y, 0.01), Steps(b.Z, 0.01)
			f[3], f[4], f[5], f[6] = Steps(b.QX, 0.002), Steps(b.QY, 0.002), Steps(b.QZ, 0.002), Steps(b.QW, 0.002)
		}
		return rows
	},
	Restore: func(world *traces.Pile, rows []Row) {
		world.Bodies = withLength(world.Bodies, len(rows))
		for i := range rows {
			b, f := &world.Bodies[i], &rows[i].Fields
			b.ID, b.X, b.Y, b.Z = rows[i].ID, fromSteps(f[0], 0.01), fromSteps(f[1], 0.01), fromSteps(f[2], 0.01)
			b.QX, b.QY, b.QZ, b.QW = fromSteps(f[3], 0.002), fromSteps(f[4], 0.002), fromSteps(f[5], 0.002), fromSteps(f[6], 0.002)
		}
	},
	Checksum: func(world *traces.Pile) int {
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

// Append appends how now differs from last.
func Append(b []byte, now, last []Row, fields int) []byte {
	var previousID uint32
	var zero Row
	for len(now) > 0 || len(last) > 0 {
		if len(now) == 0 || len(last) > 0 && last[0].ID < now[0].ID {
			b = append(binary.AppendUvarint(b, uint64(last[0].ID-previousID)), removedMask)
			previousID, last = last[0].ID, last[1:]
			continue
		}
		row, before := &now[0], &zero
		now = now[1:]
		if len(last) > 0 && last[0].ID == row.ID {
			before, last = &last[0], last[1:]
			var differing int32
			for i, n := range row.Fields[:fields] {
				differing |= n ^ before.Fields[i]
			}
			if differing == 0 {
				continue
			}
		}
		b = append(binary.AppendUvarint(b, uint64(row.ID-previousID)), 0)
		maskAt, mask := len(b)-1, byte(0)
		for i, n := range row.Fields[:fields] {
			if d := n - before.Fields[i]; d != 0 {
				b, mask = binary.AppendUvarint(b, uint64(uint32(d<<1^d>>31))), mask|1<<i
			}
		}
		b[maskAt], previousID = mask, row.ID
	}
	return b
}

// Apply appends to now the rows that b makes of last.
func Apply(now, last []Row, b []byte) []Row {
	var id uint32
	for len(b) > 0 {
		gap, n := binary.Uvarint(b)
		mask := b[n]
		id, b = id+uint32(gap), b[n+1:]
		for len(last) > 0 && last[0].ID < id {
			now, last = append(now, last[0]), last[1:]
		}
		if len(last) > 0 && last[0].ID == id {
			now, last = append(now, last[0]), last[1:]
		} else {
			now = append(now, Row{ID: id})
		}
		if mask == removedMask {
			now = now[:len(now)-1]
			continue
		}
		fields := &now[len(now)-1].Fields
		for i := 0; mask != 0; i, mask = i+1, mask>>1 {
			if mask&1 != 0 {
				u, n := binary.Uvarint(b)
				fields[i], b = fields[i]+(int32(u>>1)^-int32(u&1)), b[n:]
			}
		}
	}
	return append(now, last...)
}

// Messages returns the hand-written coder's message for each state, against the one that is
// lag ticks older.
func Messages[T any](shape Shape[T], states []T, lag int) (messages [][]byte) {
	for tick := range states {
		var last []Row
		if tick >= lag {
			last = shape.Quantise(nil, &states[tick-lag])
		}
		messages = append(messages, Append(nil, shape.Quantise(nil, &states[tick]), last, shape.Fields))
	}
	return messages
}
