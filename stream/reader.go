package stream

import (
	"io"
	"iter"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// Reader reads messages from a byte stream. It buffers by itself, and gives the
// buffer back while it waits. It is for one goroutine at a time.
type Reader struct{ in reassembly.Buffer }

// NewReader returns a Reader of the messages in src.
func NewReader(src io.Reader) *Reader {
	r := new(Reader)
	r.in.Source = src
	return r
}

// SetMaxSize limits content to n bytes, from the next message on. The default
// is [message.DefaultMaxSize].
func (r *Reader) SetMaxSize(n int) { r.in.SetLimit(n) }

// ReadMessage returns the next message, which is the caller's to keep. Messages
// that arrive together may share an allocation: keeping one keeps at most 4 KiB
// alive beyond its own size, and [message.Message.Clone] lets go of that.
//
// The error is io.EOF if the stream ends between messages. After any other
// error of the source, such as a timeout, the next call goes on where this one
// stopped. A framing error is a [*message.Error], and comes from every later call.
func (r *Reader) ReadMessage() (message.Message, error) {
	in := &r.in
	pos := in.Pos
	end := messageEnd(in.Window, pos, in.Limit())
	if end == 0 {
		_, total, err := in.Fill(&messageFormat)
		if err != nil {
			return message.Message{}, err
		}
		pos, end = in.Pos, in.Pos+total
	}
	class, flag := in.Window[pos], in.Window[pos+1]
	if content := in.Owned(pos+headerLen, end); content != nil {
		return message.Message{Class: class, Flag: flag, Content: content}, nil
	}
	return message.Message{Class: class, Flag: flag, Content: in.Own(pos+headerLen, end)}, nil
}

// Views returns the remaining messages without copying or allocating. Each
// message is borrowed: its Content is valid until the next iteration or the
// next read from r. Keep one with [message.Message.Clone].
//
// An error comes once, last; the end of the stream between messages is none.
// After a break or a timeout, Views or ReadMessage goes on with the next message.
func (r *Reader) Views() iter.Seq2[message.Message, error] { return messages(&r.in) }

// messages yields at one place only, so that the caller's loop body inlines.
func messages(in *reassembly.Buffer) iter.Seq2[message.Message, error] {
	return func(yield func(message.Message, error) bool) {
		for pos := in.Pos; ; {
			var m message.Message
			var err error
			window := in.Window
			// Comparing with in.Pos, which the loop body may have moved, is
			// faster than waiting for its value.
			if end := messageEnd(window, pos, in.Limit()); end != 0 && pos == in.Pos {
				header := window[pos : pos+headerLen : pos+headerLen]
				m = message.Message{Class: header[0], Flag: header[1], Content: window[pos+headerLen : end : end]}
				pos, in.Pos = end, end
			} else if _, _, err = in.Fill(&messageFormat); err == nil {
				pos = in.Pos
				continue
			} else if err == io.EOF {
				return
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}
