package stream

import (
	"io"
	"net"
	"os"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const (
	// A Writer writes without a Flush once it has buffered this much. Where each write
	// is a system call, the larger size is faster. Elsewhere the smaller one is, because
	// it stays in the processor's first cache.
	systemFlushLen = 64 << 10
	otherFlushLen  = 16 << 10

	// Content is copied behind its header so that both go out in one write. For content of
	// directLen bytes or more, or of the flush size if that is larger, a second write is
	// cheaper than the copy.
	directLen = 32 << 10

	// A TCP socket takes header and content in one vectored write, with no copy.
	// WriteMessage does that for content of vectoredLen bytes or more.
	vectoredLen = 4 << 10
)

// Writer writes messages to a byte stream. It holds a buffer only between
// BufferMessage and Flush. It is for one goroutine at a time; [Conn] takes many.
//
// A message over the size limit is refused, and the Writer stays usable. But an
// error of the destination, even a timeout, may leave half a message on the wire.
// So nothing more is written, and every later call returns that error. Since a retry
// cannot help, the error never matches a timeout.
type Writer struct {
	buf       pool.Buffer
	limit     int
	copyLimit int // the largest content that is both within the limit and copied
	flushLen  int
	dst       io.Writer
	vector    *vectoredWriter // nil unless dst is a TCP socket
	written   int64
	err       error
	small     [144]byte // buf's memory after a Flush, so that a small message needs no pooled buffer
}

// NewWriter returns a Writer of messages to dst.
func NewWriter(dst io.Writer) *Writer {
	w := &Writer{dst: dst, flushLen: otherFlushLen}
	switch dst.(type) {
	case net.Conn, *os.File:
		w.flushLen = systemFlushLen
	}
	if _, isSocket := dst.(*net.TCPConn); isSocket {
		w.vector = new(vectoredWriter)
	}
	w.buf.B = w.small[:0]
	w.SetMaxSize(message.DefaultMaxSize)
	return w
}

// SetMaxSize limits content to n bytes. The default is [message.DefaultMaxSize].
func (w *Writer) SetMaxSize(n int) {
	w.limit = reassembly.ClampLimit(n)
	w.copyLimit = min(w.limit, max(directLen, w.flushLen)-1)
}

// WriteMessage writes any buffered messages and then m. They have gone out when
// it returns.
func (w *Writer) WriteMessage(m message.Message) error {
	var err error
	if len(m.Content) >= vectoredLen && w.vector != nil {
		err = w.writeUncopied(m)
	} else {
		err = w.BufferMessage(m)
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

// BufferMessage adds m to the stream. It goes out by the next [Writer.Flush] at
// the latest, and m.Content may be reused at once.
func (w *Writer) BufferMessage(m message.Message) error {
	// Inlining this fast path makes a small message a sixth faster.
	return inline.Call(func() error {
		buf := w.buf.B
		size := len(m.Content)
		start := len(buf) + headerLen
		if end := start + size; size <= w.copyLimit && end <= cap(buf) {
			w.buf.B = w.buf.B[:end]
			putHeader(buf[start-headerLen:start:start], m)
			copy(buf[start:end], m.Content)
			return nil
		}
		return w.bufferSlowly(m)
	})
}

// bufferSlowly handles a message that does not fit in the buffer as it is. That
// includes every message after a failed write, which leaves the Writer no buffer.
func (w *Writer) bufferSlowly(m message.Message) error {
	size := len(m.Content)
	full := size > w.flushLen-len(w.buf.B)-headerLen
	if w.err != nil || size > w.copyLimit || full && w.vector != nil {
		return w.writeUncopied(m)
	}
	if full && len(w.buf.B) > 0 {
		if err := w.writeBuffer(); err != nil {
			return err
		}
	}
	putMessage(w.buf.Extend(headerLen+size), m)
	return nil
}

// writeUncopied checks m, and then writes what is buffered, m's header and its content.
func (w *Writer) writeUncopied(m message.Message) error {
	size := len(m.Content)
	switch {
	case w.err != nil:
		return w.err
	case size > w.limit:
		return tooLarge(w.written+int64(len(w.buf.B)), size, w.limit)
	}
	if len(w.buf.B)+headerLen > max(cap(w.buf.B), w.flushLen) {
		if err := w.writeBuffer(); err != nil {
			return err
		}
	}
	putHeader(w.buf.Extend(headerLen), m)
	if w.vector != nil {
		buffered := w.buf.B
		w.buf.B = buffered[:0]
		w.noteWrite(w.vector.write(w.dst, buffered, m.Content))
		return w.err
	}
	if err := w.writeBuffer(); err != nil {
		return err
	}
	w.write(m.Content)
	return w.err
}

// Flush writes any buffered messages.
func (w *Writer) Flush() error {
	if len(w.buf.B) > 0 {
		w.writeBuffer()
	}
	if cap(w.buf.B) > len(w.small) {
		w.buf.Release()
		w.buf.B = w.small[:0]
	}
	return w.err
}

func (w *Writer) writeBuffer() error {
	buffered := w.buf.B
	w.buf.B = buffered[:0]
	w.write(buffered)
	return w.err
}

func (w *Writer) write(p []byte) {
	n, err := w.dst.Write(p)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	w.noteWrite(int64(n), err)
}

func (w *Writer) noteWrite(n int64, err error) {
	w.written += n
	if err != nil {
		w.err = reassembly.Permanent(err)
		w.buf.Release()
	}
}

// vectoredWriter writes two slices to a socket with one system call. The slices
// escape to the heap, so keeping room for them here saves an allocation each time.
type vectoredWriter struct {
	parts   [2][]byte
	buffers net.Buffers
}

func (v *vectoredWriter) write(socket io.Writer, first, second []byte) (int64, error) {
	v.buffers = append(v.parts[:0], first, second)
	n, err := v.buffers.WriteTo(socket)
	clear(v.parts[:]) // do not keep the caller's content alive
	return n, err
}
