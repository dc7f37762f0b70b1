// Package pool lends byte buffers, so that a connection holds one only while it
// has data to read or write.
package pool

import (
	"math/bits"
	"sync"
)

// Buffers come in size classes from 4 KiB to 4 MiB, each four times the last. Each
// has some slack, so that content of such a round size fits with its header.
const (
	smallest = 4 << 10
	slack    = 64
)

var classes [6]sync.Pool

func classCapacity(class int) int { return smallest<<(2*class) + slack }

// classOf returns the smallest class that holds size bytes. The result is
// len(classes) or more if none does.
func classOf(size int) int {
	return (bits.Len(uint(max(size-slack-1, 0)/smallest)) + 1) / 2
}

// RoundDown returns the largest size up to n that [Get] does not round up. For an n
// below the smallest class, that is 0.
func RoundDown(n int) int {
	class := classOf(n)
	switch {
	case class >= len(classes) || classCapacity(class) == n:
		return n
	case class == 0:
		return 0
	default:
		return classCapacity(class - 1)
	}
}

// Buffer is bytes in borrowed memory. The zero value holds nothing.
type Buffer struct {
	B   []byte
	box *[]byte // the pointer that the pool stores, kept so that Release need not allocate one
}

// Get returns an empty Buffer with room for at least size bytes.
func Get(size int) Buffer {
	class := classOf(size)
	if class >= len(classes) {
		return Buffer{B: make([]byte, 0, size)}
	}
	box, _ := classes[class].Get().(*[]byte)
	if box == nil {
		b := make([]byte, 0, classCapacity(class))
		box = &b
	}
	return Buffer{*box, box}
}

// Extend adds n bytes to b.B, moving it to a larger buffer if need be, and
// returns them for the caller to fill.
func (b *Buffer) Extend(n int) []byte {
	used := len(b.B)
	if n > cap(b.B)-used {
		b.Grow(used + max(n, used/2))
	}
	b.B = b.B[:used+n]
	return b.B[used:]
}

// Grow moves b's bytes to a buffer with room for at least size bytes in all.
func (b *Buffer) Grow(size int) {
	larger := Get(size)
	larger.B = append(larger.B, b.B...)
	b.Release()
	*b = larger
}

// Release gives the memory back and leaves b empty.
func (b *Buffer) Release() {
	if b.box != nil {
		classes[classOf(cap(*b.box))].Put(b.box)
	}
	*b = Buffer{}
}
