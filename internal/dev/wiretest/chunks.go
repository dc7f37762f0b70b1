package wiretest

import (
	"io"
	"os"

	"pgregory.net/rapid"
)

// ChunkSizes generates the sizes that [Split] takes, from single bytes to more
// than a read buffer.
func ChunkSizes() *rapid.Generator[[]int] {
	return rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 16), rapid.IntRange(1, 100_000)), 1, 8)
}

// Split cuts b into chunks of the given sizes, repeating them as needed.
func Split(b []byte, sizes ...int) [][]byte {
	var chunks [][]byte
	for i := 0; len(b) > 0; i++ {
		n := min(sizes[i%len(sizes)], len(b))
		chunks, b = append(chunks, b[:n:n]), b[n:]
	}
	return chunks
}

// Source is an [io.Reader] that gives at most one chunk a read, then io.EOF.
type Source struct {
	Chunks [][]byte
	// Timeouts makes a read deadline fire after every chunk.
	Timeouts bool

	rest    []byte
	expired bool
}

// Read implements [io.Reader].
func (s *Source) Read(p []byte) (int, error) {
	if len(s.rest) == 0 {
		if s.expired {
			s.expired = false
			return 0, os.ErrDeadlineExceeded
		}
		if len(s.Chunks) == 0 {
			return 0, io.EOF
		}
		s.rest, s.Chunks, s.expired = s.Chunks[0], s.Chunks[1:], s.Timeouts
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}
