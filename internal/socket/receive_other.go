//go:build !linux || 386 || race

package socket

// directReader is an ordinary read here. The race detector needs that, to see that what was done
// before a write happens before its read.
type directReader struct{}

func (*directReader) read(s *Socket, p []byte) (int, error) { return s.conn.Read(p) }
