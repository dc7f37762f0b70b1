package stream

import "github.com/gamewire/gamewire/internal/pool"

const (
	// The last chunk grows by copying until it has smallChunk bytes, so that a tick's
	// messages share one write. Growing further that way would take several times the
	// memory of what is queued, so a new chunk is started instead.
	smallChunk = 64 << 10
	// Once bulkLen bytes are queued, new chunks have largeChunk bytes, to save writes.
	largeChunk = 256 << 10
	bulkLen    = 1 << 20
)

// chunks is a first-in, first-out queue of bytes in pooled buffers.
type chunks struct {
	full   []pool.Buffer // oldest first
	tail   pool.Buffer
	memory int // the capacity of those, and of the chunk that next last returned
}

// add adds a copy of p. total is how many bytes the queue holds with p, and chooses the
// size of any new chunk.
func (c *chunks) add(p []byte, total int) {
	if used := len(c.tail.B); len(p) > cap(c.tail.B)-used && cap(c.tail.B) < smallChunk {
		c.memory -= cap(c.tail.B)
		c.tail.Grow(min(used+len(p), smallChunk))
		c.memory += cap(c.tail.B)
	}
	for {
		n := min(len(p), cap(c.tail.B)-len(c.tail.B))
		c.tail.B = append(c.tail.B, p[:n]...)
		p = p[n:]
		if len(p) == 0 {
			return
		}
		c.full = append(c.full, c.tail)
		if total < bulkLen {
			c.tail = pool.Get(smallChunk)
		} else {
			c.tail = pool.Get(largeChunk)
		}
		c.memory += cap(c.tail.B)
	}
}

// next removes and returns the oldest chunk. The caller passes in the chunk that it has
// finished writing, so that a steady flow alternates between the same two buffers and
// does not go to the pool.
func (c *chunks) next(finished pool.Buffer) (oldest pool.Buffer) {
	if len(c.full) == 0 {
		finished.B = finished.B[:0]
		oldest = c.tail
		c.tail = finished
		return oldest
	}
	c.memory -= cap(finished.B)
	finished.Release()
	oldest = c.full[0]
	c.full[0] = pool.Buffer{}
	c.full = c.full[1:]
	return oldest
}

// release empties the queue and gives its memory back.
func (c *chunks) release() {
	for i := range c.full {
		c.full[i].Release()
	}
	c.full = nil
	c.memory = 0
	c.tail.Release()
}
