package stream

import (
	"io"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const (
	// flushLen is how much a Writer gathers before it writes unasked: few
	// writes, yet within the processor's first cache.
	flushLen = 16 << 10
	// From directLen up, a second write costs less than copying the content.
	directLen = 32 << 10
)

// Writer writes messages to a byte stream. It holds a buffer only between
// BufferMessage and Flush. It is for one goroutine at a time; [Conn] takes many.
//
// A message over the limit is refused and harms nothing. An error of the
// destination, a timeout too, may leave half a message on the wire, so it comes
// from every later call and nothing more is written. As a retry cannot help, that
// error never matches a timeout.
type Writer struct {
	buf       pool.Buffer
	limit     int
	copyLimit int // the largest content that is gathered
	dst       io.Writer
	written   int64
	err       error
	inPlace   inPlace
	rest      [144]byte // spares a small message the trip to the pool
}

// NewWriter returns a Writer of messages to dst.
func NewWriter(dst io.Writer) *Writer {
	w := &Writer{dst: dst}
	w.buf.B = w.rest[:0]
	w.SetMaxSize(message.DefaultMaxSize)
	return w
}

// SetMaxSize limits content to n bytes. The default is [message.DefaultMaxSize].
func (w *Writer) SetMaxSize(n int) {
	w.limit = reassembly.ClampLimit(n)
	w.copyLimit = min(w.limit, directLen-1)
}

// WriteMessage writes any buffered messages and then m. They have gone out when
// it returns.
func (w *Writer) WriteMessage(m message.Message) error {
	if err := w.BufferMessage(m); err != nil {
		return err
	}
	return w.Flush()
}

// BufferMessage adds m to the stream. It goes out by the next [Writer.Flush] at
// the latest, and m.Content may be reused at once.
func (w *Writer) BufferMessage(m message.Message) error {
	return inline.Call(func() error {
		buf, size := w.buf.B, len(m.Content)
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

func (w *Writer) bufferSlowly(m message.Message) error {
	size := len(m.Content)
	switch {
	case w.err != nil:
		return w.err
	case size > w.limit:
		return tooLarge(w.written+int64(len(w.buf.B)), size, w.limit)
	}
	buffered := headerLen + size
	if size >= directLen {
		buffered = headerLen
	}
	if len(w.buf.B) > 0 && len(w.buf.B)+buffered > flushLen && w.writeBuffer() != nil {
		return w.err
	}
	// For a large message there is room for the header alone.
	putMessage(w.buf.Extend(buffered), m)
	if size >= directLen && w.writeBuffer() == nil {
		w.write(m.Content)
	}
	return w.err
}

// Flush writes any buffered messages.
func (w *Writer) Flush() error {
	if len(w.buf.B) > 0 {
		w.writeBuffer()
	}
	if cap(w.buf.B) > len(w.rest) {
		w.buf.Release()
		w.buf.B = w.rest[:0]
	}
	return w.err
}

func (w *Writer) writeBuffer() error {
	gathered := w.buf.B
	w.buf.B = gathered[:0]
	w.write(gathered)
	return w.err
}

func (w *Writer) write(p []byte) {
	n, err := w.dst.Write(p)
	if err == nil && n < len(p) {
		err = io.ErrShortWrite
	}
	w.written += int64(n)
	if err != nil {
		// With no buffer, every later message takes the slow path to the error.
		w.err = reassembly.Permanent(err)
		w.buf.Release()
	}
}
