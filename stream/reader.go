package stream

import (
	"encoding/binary"
	"io"
	"iter"
	"slices"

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
	r.in.Expire()
	// Small messages are cut from a shared copy of the buffer; see Buffer.Own. Parsing
	// the header in that copy, instead of through the loop below, halves the time for
	// each. The last message in the copy goes through the loop, since Own may then have
	// a pooled buffer to return.
	if ahead := r.in.OwnedAhead(); len(ahead) > headerLen {
		size, body := uint(binary.LittleEndian.Uint32(ahead[2:headerLen])), ahead[headerLen:]
		if size <= uint(r.in.Limit()) && size < uint(len(body)) {
			r.in.Pos += headerLen + int(size)
			return message.Message{Class: ahead[0], Flag: ahead[1], Content: body[:size:size]}, nil
		}
	}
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

// messages is the fast loop under Views, Feed and ReadMessage. It accepts a message
// that lies whole in the window, and leaves everything else to Fill.
//
// The compiler inlines the caller's loop body only if yield is called in one place.
// Both paths reach that place by goto, because a flag would cost a third of the speed.
func messages(in *reassembly.Buffer) iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for pos := uint(in.Pos); ; {
			if reassembly.SpoilsViews {
				in.Expire()
			}
			var m message.Message
			var err error
			window := slices.Clip(in.Window)
			// The caller's loop body may have read too, and so moved in.Pos. Starting from
			// in.Pos would make each iteration wait for the last one's store. So the position
			// is kept in pos, and only compared with in.Pos.
			if start := pos + headerLen; int(pos) == in.Pos && pos < start && start <= uint(len(window)) {
				header := window[pos:start:start]
				// Read as unsigned, a negative Size is over any limit.
				size := uint(binary.LittleEndian.Uint32(header[2:]))
				if end := start + size; size <= uint(in.Limit()) && end <= uint(len(window)) {
					m = message.Message{Class: header[0], Flag: header[1], Content: window[start:end:end]}
					pos, in.Pos = end, int(end)
					goto deliver
				}
			}
			_, _, err = in.Fill(&messageFormat)
			if err == nil {
				pos = uint(in.Pos)
				continue
			} else if err == io.EOF {
				return
			}
		deliver:
			if reassembly.SpoilsViews {
				m.Content = in.Lend(m.Content)
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}
