// Package pool lends byte buffers, so that a connection holds one only while
// its data flows.
package pool

import "sync"

// Buffers come in a few sizes, each four times the last, from 4 KiB to 4 MiB.
// The slack lets content of such a round size fit with its header.
const (
	smallest = 4 << 10
	slack    = 64
)

var classes [6]sync.Pool

// class returns the index and capacity of the smallest class that holds size
// bytes. Past the largest, it returns len(classes) and size itself.
func class(size int) (index, capacity int) {
	for index = range classes {
		if capacity = smallest<<(2*index) + slack; size <= capacity {
			return index, capacity
		}
	}
	return len(classes), size
}

// Buffer is bytes in borrowed memory. The zero value holds nothing.
type Buffer struct {
	B   []byte
	box *[]byte // what the pool holds, kept so that Release need not allocate
}

// Get returns an empty Buffer with room for at least size bytes.
func Get(size int) Buffer {
	index, capacity := class(size)
	if index == len(classes) {
		return Buffer{B: make([]byte, 0, capacity)}
	}
	box, _ := classes[index].Get().(*[]byte)
	if box == nil {
		b := make([]byte, 0, capacity)
		box = &b
	}
	return Buffer{*box, box}
}

// Extend adds n bytes to b.B, moving it to a larger buffer if need be, and
// returns them for the caller to fill.
func (b *Buffer) Extend(n int) []byte {
	used := len(b.B)
	if n > cap(b.B)-used {
		b.grow(n)
	}
	b.B = b.B[:used+n]
	return b.B[used:]
}

func (b *Buffer) grow(n int) {
	larger := Get(len(b.B) + max(n, len(b.B)/2))
	larger.B = append(larger.B, b.B...)
	b.Release()
	*b = larger
}

// Release gives the memory back and leaves b empty.
func (b *Buffer) Release() {
	if b.box != nil {
		index, _ := class(cap(*b.box))
		classes[index].Put(b.box)
	}
	*b = Buffer{}
}
