package stream

import "github.com/gamewire/gamewire/internal/pool"

const (
	// A chunk grows up to smallChunk bytes, so that a tick's messages share one
	// write. Past that, growing by copying would take several times the memory of
	// what is queued, so another chunk is begun instead.
	smallChunk = 64 << 10
	// From bulkLen queued bytes up, chunks are larger, to save writes.
	largeChunk = 256 << 10
	bulkLen    = 1 << 20
)

// chunks is a first-in, first-out queue of bytes in pooled buffers.
type chunks struct {
	full []pool.Buffer // oldest first
	tail pool.Buffer
}

// extend adds n bytes and returns them for the caller to fill. It returns nil if
// the last chunk has no room for them.
func (c *chunks) extend(n int) []byte {
	used := len(c.tail.B)
	if n > cap(c.tail.B)-used {
		return nil
	}
	c.tail.B = c.tail.B[:used+n]
	return c.tail.B[used:]
}

// add adds a copy of p. The queue will then hold total bytes.
func (c *chunks) add(p []byte, total int) {
	if used := len(c.tail.B); len(p) > cap(c.tail.B)-used && cap(c.tail.B) < smallChunk {
		c.tail.Grow(min(used+len(p), smallChunk))
	}
	for {
		n := min(len(p), cap(c.tail.B)-len(c.tail.B))
		c.tail.B, p = append(c.tail.B, p[:n]...), p[n:]
		if len(p) == 0 {
			return
		}
		c.full = append(c.full, c.tail)
		if total < bulkLen {
			c.tail = pool.Get(smallChunk)
		} else {
			c.tail = pool.Get(largeChunk)
		}
	}
}

// next removes and returns the oldest chunk. It takes the one that the caller has
// finished with in exchange, so that a steady flow reuses the same two.
func (c *chunks) next(finished pool.Buffer) (oldest pool.Buffer) {
	if len(c.full) == 0 {
		finished.B = finished.B[:0]
		oldest, c.tail = c.tail, finished
		return oldest
	}
	finished.Release()
	oldest, c.full[0] = c.full[0], pool.Buffer{}
	c.full = c.full[1:]
	return oldest
}

// release empties the queue and gives its memory back.
func (c *chunks) release() {
	for i := range c.full {
		c.full[i].Release()
	}
	c.full = nil
	c.tail.Release()
}
