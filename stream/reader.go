package stream

import (
	"encoding/binary"
	"io"
	"iter"
	"slices"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// Reader reads messages from a byte stream. It buffers by itself, and gives the
// buffer back while it waits. It is for one goroutine at a time.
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
// alive beyond its own size, and [message.Message.Clone] lets go of that.
//
// The error is io.EOF if the stream ends between messages. After any other
// error of the source, such as a timeout, the next call goes on where this one
// stopped. A framing error is a [*message.Error], and comes from every later call.
func (r *Reader) ReadMessage() (message.Message, error) {
	return inline.Call2(func() (message.Message, error) {
		r.in.Expire()
		// A message that ends the shared copy takes the slow way, which tidies up.
		if ahead := r.in.OwnedAhead(); len(ahead) > headerLen {
			size, body := uint(binary.LittleEndian.Uint32(ahead[2:headerLen])), ahead[headerLen:]
			if size <= uint(r.in.Limit()) && size < uint(len(body)) {
				r.in.Pos += headerLen + int(size)
				return message.Message{Class: ahead[0], Flag: ahead[1], Content: body[:size:size]}, nil
			}
		}
		return r.readSlowly()
	})
}

func (r *Reader) readSlowly() (message.Message, error) {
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
// An error comes once, last; the end of the stream between messages is none.
// After a break or a timeout, Views or ReadMessage goes on with the next message.
func (r *Reader) Views() iter.Seq2[message.Message, error] { return messages(&r.in) }

// Read implements [io.Reader] over the bytes not yet read as messages, those that
// r has buffered first. Use it to hand the rest of the stream to other code.
func (r *Reader) Read(p []byte) (int, error) { return r.in.Read(p) }

// messages is the fast loop under Views, Feed and readSlowly. It yields at one
// place only, so that the caller's loop body inlines, and uses goto because a flag
// costs a third of its speed.
func messages(in *reassembly.Buffer) iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for pos := uint(in.Pos); ; {
			if reassembly.SpoilsViews {
				in.Expire()
			}
			var m message.Message
			var err error
			window := slices.Clip(in.Window)
			// The loop body may have moved in.Pos. Comparing with it is faster
			// than waiting for its value.
			if start := pos + headerLen; int(pos) == in.Pos && pos < start && start <= uint(len(window)) {
				header := window[pos:start:start]
				// A negative Size reads as one over any limit.
				size := uint(binary.LittleEndian.Uint32(header[2:]))
				if end := start + size; size <= uint(in.Limit()) && end <= uint(len(window)) {
					m = message.Message{Class: header[0], Flag: header[1], Content: window[start:end:end]}
					pos, in.Pos = end, int(end)
					goto deliver
				}
			}
			if _, _, err = in.Fill(&messageFormat); err == nil {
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
