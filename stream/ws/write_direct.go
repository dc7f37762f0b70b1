package ws

import (
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/socket"
)

// directWriter is the state of writes that do not block. They let a stream.Conn
// answer a message on the reader's goroutine, which saves waking another.
type directWriter struct {
	socket *socket.Socket // nil under TLS
	// A frame cannot be taken back once the socket has a part of it. The next
	// Write sends the rest, and only then is its content reported as written.
	unsent pool.Buffer
	owed   int // the length of that content
}

// TryWrite implements [socket.FramedLayer].
func (c *conn) TryWrite(p []byte) (int, error) {
	if !c.writeMu.TryLock() {
		return 0, nil
	}
	defer c.writeMu.Unlock()
	if c.writeErr != nil || c.direct.socket == nil || c.direct.owed > 0 {
		return 0, c.writeErr
	}
	content := p[:min(len(p), maxMessageLen)]
	frames, err := c.encode(content)
	if err != nil {
		return 0, err
	}
	var n int
	n, c.writeErr = c.direct.socket.TryWrite(frames.B)
	if n < len(frames.B) {
		frames.B = frames.B[n:]
		c.direct.unsent, c.direct.owed = frames, len(content)
		return 0, c.writeErr
	}
	frames.Release()
	return len(content), nil
}
