package stream

import (
	"encoding/binary"

	"github.com/gamewire/gamewire/internal/reassembly"
	"github.com/gamewire/gamewire/message"
)

const headerLen = message.HeaderLen

var messageFormat = reassembly.Format{Subject: "stream: message", HeaderLen: headerLen, SizeOffset: 2, SizeLen: 4, Signed: true}

// putHeader writes m's header at the start of dst.
func putHeader(dst []byte, m message.Message) {
	header := (*[headerLen]byte)(dst)
	header[0] = m.Class
	header[1] = m.Flag
	binary.LittleEndian.PutUint32(header[2:], uint32(len(m.Content)))
}

// putMessage writes m to dst, which is just long enough.
func putMessage(dst []byte, m message.Message) {
	putHeader(dst, m)
	copy(dst[headerLen:], m.Content)
}

// tooLarge refuses a message that would have been written at offset.
func tooLarge(offset int64, size, limit int) error {
	err := messageFormat.Error(message.ErrTooLarge, reassembly.OverLimit(uint64(size), limit))
	err.Offset = offset
	return err
}
