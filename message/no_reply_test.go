package message_test

import (
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestNoReplyIsAnEmptyBody(t *testing.T) {
	content, err := message.NoReply{}.AppendBinary([]byte("before"))
	wiretest.NoError(t, err)
	wiretest.Equal(t, "before", string(content))

	for content, want := range map[string]error{"": nil, "\x02\x02\x01\x07": nil, "\x02\x02\x01": message.ErrTruncated} {
		_, memory, err := message.NoReply{}.WireDecodeWithin([]byte(content), 0)
		wiretest.ErrorIs(t, err, want)
		wiretest.Equal(t, 0, memory)
	}
}
