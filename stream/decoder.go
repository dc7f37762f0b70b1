package stream

import (
	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

// Decoder finds the messages in bytes that an event loop pushes at it. The zero
// value is ready to use. It is for one goroutine at a time, and must not be
// copied after its first use.
type Decoder struct{ in reassembly.Buffer }

// SetMaxSize limits content to n bytes, from the next message on. The default
// is [message.DefaultMaxSize].
func (d *Decoder) SetMaxSize(n int) { d.in.SetLimit(n) }

// Feed calls f for each message that p completes, and keeps a copy of what is
// left over, so the caller may reuse p. Each message is borrowed: its Content is
// valid until f returns. f may call Close or SetMaxSize, but not Feed or Read.
//
// If f fails, Feed returns its error and keeps the rest of p; the next call,
// even Feed(nil, f), goes on with the next message. A framing error is a
// [*message.Error], and every later call returns it.
func (d *Decoder) Feed(p []byte, f func(message.Message) error) error {
	if deliverable, err := d.in.Offer(p); !deliverable {
		return err
	}
	defer d.in.Retain()
	for m, err := range messages(&d.in) {
		if err == nil {
			err = f(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Read implements [io.Reader] over the bytes that were fed but not delivered as
// messages. To hand the rest of a stream to other code, stop Feed with an error
// from f, and call Read once Feed has returned.
func (d *Decoder) Read(p []byte) (int, error) { return d.in.Read(p) }

// Close marks the end of the stream. It returns [message.ErrTruncated] if a
// message is unfinished or undelivered, or the framing error that came before.
func (d *Decoder) Close() error { return d.in.End(&messageFormat) }
