package stream

import (
	"encoding/binary"
	"fmt"

	"github.com/gamewire/gamewire/message"
)

// checkFraming fails unless b is whole messages or whole batches.
func checkFraming(b []byte) error {
	end := wholePackets(b, messageLen)
	if end == len(b) || wholePackets(b, batchLen) == len(b) {
		return nil
	}
	reason := fmt.Sprintf("%d bytes are not whole messages or batches; give content to Send in a Message, "+
		"or call AllowAnyFraming for another header", len(b))
	return &message.Error{Subject: sendSubject, Offset: int64(end), Reason: reason, Err: message.ErrMalformed}
}

// wholePackets returns where the whole packets at the start of b end. measure returns
// the length that the packet at the start of its argument declares, or 0 if there is no
// valid header there.
func wholePackets(b []byte, measure func([]byte) int64) (end int) {
	for {
		n := measure(b[end:])
		if n == 0 || n > int64(len(b)-end) {
			return end
		}
		end += int(n)
	}
}

func messageLen(b []byte) int64 {
	if len(b) < headerLen {
		return 0
	}
	return headerLen + int64(binary.LittleEndian.Uint32(b[2:]))
}

// batchLen reads the total length from a batch's header, since this package must not
// import package batch. The header has a count of entries, the total length and two IDs.
// A pointer for each entry follows it.
func batchLen(b []byte) int64 {
	const batchHeaderLen, pointerLen = 13, 2
	if len(b) < batchHeaderLen {
		return 0
	}
	total := int64(binary.LittleEndian.Uint32(b[1:]))
	if total < batchHeaderLen+pointerLen*int64(b[0]) {
		return 0
	}
	return total
}
