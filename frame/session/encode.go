package session

import (
	"fmt"
	"sync"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/message"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// encode encodes an application's frame in a pooled buffer, and lends the bytes to use.
//
// Calling AppendBinary through the interface would make f escape to the heap, and so
// cost every Send an allocation. The type switch avoids that.
func (n *node) encode(f frame.Frame, use func([]byte) error) (err error) {
	if err := n.ended(); err != nil {
		return err
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	var b []byte
	switch f := f.(type) {
	case frame.Data:
		b, err = f.AppendBinary((*buf)[:0])
	case frame.Raw:
		b, err = f.AppendBinary((*buf)[:0])
	case frame.Text:
		b, err = f.AppendBinary((*buf)[:0])
	default:
		err = unsendable(message.ErrMalformed, "only Data, Text and Raw values can be sent")
	}
	if err != nil {
		return err
	}
	if len(b) > n.cfg.MaxDatagram {
		return unsendable(message.ErrTooLarge, fmt.Sprintf("size %d is over the limit of %d", len(b), n.cfg.MaxDatagram))
	}
	*buf = b
	return use(b)
}

func unsendable(cause error, reason string) error {
	return &message.Error{Subject: "session: frame", Reason: reason, Err: cause}
}
