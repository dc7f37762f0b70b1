package snapshot

import (
	"github.com/gamewire/gamewire/internal/budget"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// contentSet is the contents that one snapshot carries.
//
// A replica refuses a snapshot whose contents need more memory than its length allows, and
// some thousands of small maps are enough for that. So the source has to know how much they
// need, and pad the snapshot. Only decoding them tells, which is slow and allocates. But
// each column's Expansion bounds the memory for one byte, and that nearly always settles it.
type contentSet struct {
	members []content
	bound   int64 // the most memory that the members can take together
}

type content struct {
	column *wire.Column
	span   wire.Span
}

// reset empties s, for the contents of a state.
func (s *contentSet) reset(state *published) {
	s.members, s.bound = reuse(s.members, len(state.Bytes)), 0
}

// add adds a blob, unless it is a text or is empty.
func (s *contentSet) add(c *wire.Column, span wire.Span) {
	if c.Kind == wire.ContentColumn && span.Start < span.End {
		s.members = append(s.members, content{c, span})
		s.bound += int64(span.End-span.Start) * c.Expansion
	}
}

// addGroup adds a group's contents in all of a table's rows.
func (s *contentSet) addGroup(t *wire.Table, g *wire.Group, blobs []wire.Span) {
	for i := range g.Columns {
		c := &g.Columns[i]
		for at := c.At; isBlob(c) && at < len(blobs); at += t.Blobs {
			s.add(c, blobs[at])
		}
	}
	for i := range g.Extensions {
		s.addGroup(t, &g.Extensions[i], blobs)
	}
}

// memory returns what a snapshot of at least that size must allow for the contents. It is 0
// if a replica would refuse them at any size, since padding would then be wasted.
func (s *contentSet) memory(state *published, size int) (total int64) {
	if s.bound <= budget.Total(int64(size)) {
		return s.bound
	}
	for _, member := range s.members {
		memory, err := member.column.CheckContent(state.blob(member.span))
		if total += memory; err != nil || total > maxValueMemory(int64(len(state.Bytes))) {
			return 0
		}
	}
	return total
}
