// Package budget estimates the memory that decoded values take. The generator uses it to
// bound a type's cost in advance, and generated code to charge for each allocation.
//
// Each estimate is at least what Go's allocator takes on 64 bits, and is used on every
// platform, so that they all accept the same messages.
package budget

import "math"

// Unlimited is the budget of a client, which reads whatever its server may send. It only
// keeps a slice's size from overflowing on 32 bits.
const Unlimited = math.MaxInt >> 1

// Description is the documented budget, for errors.
const Description = "4 MiB plus 32 times the input"

// Total returns what the slices, maps, pointers and variants of a message of that
// size may cost. The rest of the budget is for its strings, which take under three times
// the input, and for the decoder's own state.
func Total(size int64) int64 { return 4<<20 - 32<<10 + 29*size }

// Allocation returns the cost of one allocation. The allocator rounds a small one
// up to a size class, and a large one to whole pages.
func Allocation(size int64) int64 { return size + min(size>>2, 8<<10) + 16 }

// huge is more than any budget, yet small enough that a count times it cannot overflow.
const huge = 1 << 31

// Slice returns the cost of a slice of n elements.
func Slice(n, elemSize int64) int64 { return Allocation(n * min(elemSize, huge)) }

// Map returns the cost of a map of n pairs. A map has at least 8 slots, each with a
// control byte, and its tables double when they are seven eighths full.
func Map(n, pairSize int64) int64 {
	const header, inlineLimit, padding = 128, 256, 8
	if pairSize > inlineLimit { // the value is allocated by itself, after it is decoded to a variable
		return Map(n, 24) + n*Variable(min(pairSize, huge>>1))
	}
	return header + Allocation(max(8, 3*n)*(pairSize+padding))
}

// Variable returns the cost of a value that is decoded to a local variable and then copied
// to the heap. Go puts a large variable on the heap as well, so that costs twice.
func Variable(size int64) int64 {
	if size > 64<<10 {
		return 2 * Allocation(size)
	}
	return Allocation(size)
}

// Level returns what is set aside while a decoder is within a variant or a body at that
// depth. A fault there abandons each level's open extension lists, and each level copies the
// error's path to add its own part.
func Level(depth int) int64 { return 4<<10 + 256*int64(depth) }
