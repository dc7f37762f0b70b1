package stream_test

import (
	"io"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// A Decoder remembers how much an unfinished message lacks. These tests change the
// facts that it worked that out from.

func TestLowerLimitAppliesToAnUnfinishedMessage(t *testing.T) {
	wire := wiretest.Stream(sized(1000)...)
	var d stream.Decoder
	wiretest.NoError(t, d.Feed(wire[:100], ignore))
	d.SetMaxSize(999)
	wiretest.Fails(t, d.Feed(wire[100:200], ignore), message.ErrTooLarge)
}

func TestFeedStartsAfreshAfterRead(t *testing.T) {
	var d stream.Decoder
	wiretest.NoError(t, d.Feed(wiretest.Stream(sized(1000)...)[:100], ignore))
	_, err := io.ReadAll(&d)
	wiretest.NoError(t, err)
	var got []message.Message
	wiretest.NoError(t, d.Feed(wiretest.Stream(sized(5)...), func(m message.Message) error { got = append(got, m.Clone()); return nil }))
	wiretest.Equal(t, sized(5), got)
}
