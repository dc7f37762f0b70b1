package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/gamewire/gamewire/message"
)

const (
	stampLen = 12 // a checksum, the sequence's ID and the message's number
	maxNoise = 100 << 10
)

var noise = func() []byte {
	b := make([]byte, 2*maxNoise)
	rand.NewChaCha8([32]byte{}).Read(b)
	return b
}()

// sequence makes, or checks, the messages of one direction of one connection.
// Class and Flag hold a message's number too, so that empty ones have one.
type sequence struct {
	id    uint32
	count uint32
}

// mixedSize is mostly what games send, and now and then more than a read buffer.
func mixedSize(random *rand.Rand) int {
	switch n := random.IntN(1000); {
	case n < 30:
		return 0
	case n < 850:
		return stampLen + random.IntN(64)
	case n < 980:
		return stampLen + random.IntN(1<<10)
	case n < 998:
		return stampLen + random.IntN(10<<10)
	}
	return stampLen + random.IntN(maxNoise)
}

// next takes a size of 0, or of stampLen or more.
func (s *sequence) next(size int) message.Message {
	m := message.Message{Class: uint8(s.count >> 8), Flag: uint8(s.count), Content: make([]byte, size)}
	if size > 0 {
		binary.LittleEndian.PutUint32(m.Content[4:], s.id)
		binary.LittleEndian.PutUint32(m.Content[8:], s.count)
		copy(m.Content[stampLen:], noise[(s.id+s.count)%maxNoise:])
		binary.LittleEndian.PutUint32(m.Content, crc32.ChecksumIEEE(m.Content[4:]))
	}
	s.count++
	return m
}

// check fails unless m is intact and the next in turn.
func (s *sequence) check(m message.Message) error {
	if len(m.Content) > 0 {
		r := message.NewReader(m.Content)
		sum, id, number := r.ReadUint32(), r.ReadUint32(), r.ReadUint32()
		if r.Err() != nil || sum != crc32.ChecksumIEEE(m.Content[4:]) {
			return fmt.Errorf("message %d is corrupt", s.count)
		}
		if id != s.id || number != s.count {
			return fmt.Errorf("message %d of sequence %d came in place of %d of %d", number, id, s.count, s.id)
		}
	}
	if number := uint16(m.Class)<<8 | uint16(m.Flag); number != uint16(s.count) {
		return fmt.Errorf("header %d came in place of %d", number, uint16(s.count))
	}
	s.count++
	return nil
}
