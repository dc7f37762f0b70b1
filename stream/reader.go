package stream

import (
	"encoding/binary"
	"io"
	"iter"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// Reader reads messages from a byte stream. It buffers by itself, and gives the
// buffer back while it waits between messages. It is for one goroutine at a time.
type Reader struct{ in reassembly.Buffer }

// NewReader returns a Reader of the messages in src.
func NewReader(src io.Reader) *Reader {
	r := new(Reader)
	r.in.SetSource(src)
	return r
}

// SetMaxSize limits content to n bytes, from the next message on. The default
// is [message.DefaultMaxSize]; zero or less allows only empty messages.
func (r *Reader) SetMaxSize(n int) { r.in.SetLimit(n) }

// ReadMessage returns the next message, which is the caller's to keep. Messages
// that arrive together may share an allocation: keeping one keeps at most 4 KiB
// alive beyond its own size, which [message.Message.Clone] avoids.
//
// The error is io.EOF if the stream ends between messages. After any other
// error of the source, such as a timeout, the next call goes on where this one
// stopped. A framing error is a [*message.Error], and every later call returns it.
func (r *Reader) ReadMessage() (message.Message, error) {
	for m, err := range messages(&r.in) {
		if err == nil {
			m.Content = r.in.Own(len(m.Content))
		}
		return m, err
	}
	return message.Message{}, io.EOF
}

// Views returns the remaining messages without copying or allocating. Each
// message is borrowed: its Content is valid until the next iteration or the
// next read from r. Keep one with [message.Message.Clone]. Under the race
// detector an expired view is overwritten, so that keeping one fails in tests.
//
// The loop ends after it yields an error, and ends without one if the stream ends
// between messages. After a break or a timeout, Views or ReadMessage goes on
// with the next message.
func (r *Reader) Views() iter.Seq2[message.Message, error] { return messages(&r.in) }

// Read implements [io.Reader] over the bytes not yet read as messages, starting with
// those that r has buffered. Use it to hand the rest of the stream to other code.
func (r *Reader) Read(p []byte) (int, error) { return r.in.Read(p) }

// messages is the loop under Views, Feed and ReadMessage. It accepts a message that lies whole in
// the window, and leaves everything else to Fill.
func messages(in *reassembly.Buffer) iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for {
			if reassembly.SpoilsViews {
				in.Expire()
			}
			var err error
			m, whole := firstMessage(in.Window[in.Pos:], in.Limit())
			if whole {
				in.Pos += headerLen + len(m.Content)
			} else {
				_, _, err = in.Fill(&messageFormat)
				if err == nil {
					continue
				}
			}
			if reassembly.SpoilsViews {
				m.Content = in.Lend(m.Content)
			}
			// The compiler inlines the caller's loop body only if yield is called in one place.
			if err == io.EOF || !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// firstMessage returns the message that b starts with, if it is whole and within the limit.
func firstMessage(b []byte, limit int) (m message.Message, whole bool) {
	if len(b) < headerLen {
		return m, false
	}
	size := uint(binary.LittleEndian.Uint32(b[2:])) // read as unsigned, a negative Size is over any limit
	if size > uint(min(limit, len(b)-headerLen)) {
		return m, false
	}
	return message.Message{Class: b[0], Flag: b[1], Content: b[headerLen:][:size:size]}, true
}
