package main

import (
	"encoding/binary"
	"io"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// An event loop reads every connection into one buffer of its own, so a decoder
// that it pushes bytes at must copy any packet that spans two reads. A Scanner
// reads straight into its buffer and never makes that copy. The rivals here are
// hand-written push decoders, which do the same work as Feed. They keep their
// buffer for good, and it already has room for the largest packet.

const pushByHand = "push by hand"

// A walker delivers the whole packets at the start of data. It returns how many
// bytes they take, and the least length that the packet after them can have.
type walker func(data []byte) (used, next int)

// pushers returns the two usual push decoders. newWalker gets the checksum to add to.
func pushers(from func() io.Reader, loopBuffer []byte, newWalker func(sum *int) walker) []contender {
	pending := make([]byte, 0, 2*message.DefaultMaxSize)
	return []contender{
		timed(pushByHand, func() (sum int) { pushJoining(from(), loopBuffer, pending, newWalker(&sum)); return sum }),
		timed(pushByHand, func() (sum int) { pushCompleting(from(), loopBuffer, pending, newWalker(&sum)); return sum }),
	}
}

// pushJoining appends a whole read to what the last one left over.
func pushJoining(src io.Reader, buf, pending []byte, walk walker) {
	for n, err := src.Read(buf); err == nil; n, err = src.Read(buf) {
		data := buf[:n]
		if len(pending) > 0 {
			pending = append(pending, data...)
			data = pending
		}
		if used, _ := walk(data); used > 0 || len(pending) == 0 {
			pending = append(pending[:0], data[used:]...)
		}
	}
}

// pushCompleting copies only the packet that spans two reads.
func pushCompleting(src io.Reader, buf, pending []byte, walk walker) {
	var used, next int
	for n, err := src.Read(buf); err == nil; n, err = src.Read(buf) {
		data := buf[:n]
		for len(pending) > 0 && len(data) > 0 {
			missing := min(next-len(pending), len(data))
			pending, data = append(pending, data[:missing]...), data[missing:]
			if len(pending) == next {
				used, next = walk(pending)
				if used > 0 {
					pending = pending[:0]
				}
			}
		}
		if len(data) > 0 {
			used, next = walk(data)
			pending = append(pending, data[used:]...)
		}
	}
}

// The walkers take the same handler as Feed does, and call it through a function value.

//go:noinline
func walkMessages(handle func(message.Message) error) walker {
	return func(data []byte) (used, next int) {
		for {
			rest := data[used:]
			if len(rest) < 6 {
				return used, 6
			}
			next = 6 + must(contentSize(rest))
			if next > len(rest) {
				return used, next
			}
			check(handle(message.Message{Class: rest[0], Flag: rest[1], Content: rest[6:next:next]}))
			used += next
		}
	}
}

//go:noinline
func walkFixed(handle func(stream.Packet) error) walker {
	return func(data []byte) (used, next int) {
		for {
			rest := data[used:]
			if len(rest) < 8 {
				return used, 8
			}
			next = 8 + withinLimit(uint64(binary.BigEndian.Uint32(rest[4:])))
			if next > len(rest) {
				return used, next
			}
			check(handle(stream.Packet{Header: rest[:8:8], Content: rest[8:next:next]}))
			used += next
		}
	}
}

//go:noinline
func walkUvarint(handle func(stream.Packet) error) walker {
	return func(data []byte) (used, next int) {
		for {
			rest := data[used:]
			size, header := binary.Uvarint(rest)
			if header <= 0 {
				return used, len(rest) + 1
			}
			next = header + withinLimit(size)
			if next > len(rest) {
				return used, next
			}
			check(handle(stream.Packet{Header: rest[:header:header], Content: rest[header:next:next]}))
			used += next
		}
	}
}

func withinLimit(size uint64) int {
	if size > message.DefaultMaxSize {
		panic(message.ErrTooLarge)
	}
	return int(size)
}
