package snapshot

import (
	"cmp"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// This file has the limits and the arithmetic that the two sides must agree on.
//
// A state is held as tables of rows, one table for each keyed list. A row is made of words,
// which are integers of up to 32 bits, and blobs, which are byte strings. A baseline is an
// earlier state that the receiver has acknowledged. "Snapshots" in docs/wire-formats.md
// defines these terms and the others.

// Declared is a pointer to a struct T that has a //wire:snapshot directive. wiregen
// generates the methods, which only this package calls. Go infers this type from T, so
// callers write just NewSource[World]().
type Declared[T any] interface {
	*T
	AppendBinary(dst []byte) ([]byte, error)
	WireSnapshot() *wire.Snapshot[T]
}

const (
	// historyLength is how many snapshots each side keeps.
	historyLength = 64
	// maxHistorySize bounds the sizes of the states that either side keeps.
	maxHistorySize = 64 << 20
	// maxSize bounds one state's rows and blobs.
	maxSize = 16 << 20
	// maxInput is more than any snapshot of maxSize can take on the wire.
	maxInput = 64 << 20
)

// The orders of the numbers that are not in a list. Others have order 0.
const (
	rawLengthOrder       = 3
	extensionLengthOrder = 5
	keepOrder            = 4
	insertOrder          = 1
)

// patchMark starts a column of patches. Its bits would otherwise start a dense list of order 32,
// which is malformed, so no snapshot of commit d6cb0cb has them there.
const (
	patchMark     = 0b0_000000_100000
	patchMarkBits = 13
)

// pastEveryID stands for the end of a series of extensions, whose IDs take one byte.
const pastEveryID = 256

// A replica must accept every state that a source may send, although their versions of the
// type may have different extensions. So a replica leaves extensions' columns out of a state's
// size, and a source counts them. The replica's count, by Table.RowSize, is then never the larger.

// fullRowSize returns what one row of t adds to a state's size at a source, apart from its blobs' bytes.
func fullRowSize(t *wire.Table) int64 { return 4*int64(t.Words) + 8*int64(t.Blobs) }

// rowCount returns the number of rows in the words of a table.
func rowCount(t *wire.Table, words []uint32) int {
	if len(t.Keys) == 0 {
		return 1 // the message's own table, which may have no words
	}
	return len(words) / t.Words
}

func isBlob(c *wire.Column) bool { return c.Kind >= wire.TextColumn }

// baselines says which earlier snapshots one is coded against.
type baselines struct {
	age uint32 // how many ticks old the baseline is, or 0 in a full snapshot
	gap uint32 // how many ticks older still the second baseline is, or 0 if there is none
}

// slopeBits is the number of binary places in a slope.
const slopeBits = 12

// slope returns age/gap, which turns the change between the two baselines into the
// change that is expected since.
func (b baselines) slope() int64 {
	if b.gap == 0 {
		return 0
	}
	return int64((b.age<<slopeBits + b.gap/2) / b.gap)
}

// A width does arithmetic on the words of a column, which wrap at the column's number of
// bits. Its value is the number of unused high bits in a uint32, so 24 for a byte.
type width uint8

func widthOf(c *wire.Column) width { return width(32 - c.Bits) }

func (w width) signed(n uint32) int32 { return int32(n<<(w&31)) >> (w & 31) }
func (w width) wrap(n uint32) uint32  { return n << (w & 31) >> (w & 31) }

// residual returns the zigzag of a word's difference from its prediction.
func (w width) residual(word, predicted uint32) uint32 {
	d := w.signed(word - predicted)
	return uint32(d<<1 ^ d>>31)
}

// restore undoes residual.
func (w width) restore(residual, predicted uint32) uint32 {
	return w.wrap(predicted + (residual>>1 ^ -(residual & 1)))
}

func zigzag(n int) uint32     { return width(0).residual(uint32(n), 0) }
func unzigzag(u uint32) int64 { return int64(int32(width(0).restore(u, 0))) }

// extrapolate returns how far a word is expected to have moved since the baseline, given
// how far it moved between the two baselines.
func (w width) extrapolate(moved uint32, slope int64) uint32 {
	return uint32((int64(w.signed(moved))*slope + 1<<(slopeBits-1)) >> slopeBits)
}

// keyStep returns what is added to a new row's word to predict the next new row's. Keys
// tend to count up, and other words to repeat.
func keyStep(t *wire.Table, c *wire.Column) uint32 {
	return uint32(wire.Bit(c.At == len(t.Keys)-1))
}

// signBit returns the bit to flip in a key's word, so that it is ordered as an unsigned number.
func signBit(c *wire.Column) uint32 { return uint32(wire.Bit(c.Signed)) << (c.Bits - 1) }

// compareKeys compares the keys at the start of two rows.
func compareKeys(keys []wire.Column, a, b []uint32) int {
	for i := range keys {
		if a[i] != b[i] {
			flip := signBit(&keys[i])
			return cmp.Compare(a[i]^flip, b[i]^flip)
		}
	}
	return 0
}

// A change is a row that differs from the baseline's. It holds where the row's words
// start in the new table and in those of the two baselines.
type change struct{ now, last, older int32 }

// findOlder sets where each changed row is in older, the second baseline's words. It
// gives -1 to a row that is not there.
func findOlder(t *wire.Table, changes []change, last, older []uint32) {
	at := 0
	shift := 0
	for i := range changes {
		c := &changes[i]
		// Searching for each key is slow. Rows seldom come or go, so first guess that this
		// row's position differs between the baselines by as much as the previous row's did.
		if guess := int(c.last) + shift; len(t.Keys) == 1 && uint(guess) < uint(len(older)) && older[guess] == last[c.last] {
			c.older = int32(guess)
			at = guess
			continue
		}
		key := last[c.last:]
		for at < len(older) && compareKeys(t.Keys, older[at:], key) < 0 {
			at += t.Words
		}
		c.older = -1
		if at < len(older) && compareKeys(t.Keys, older[at:], key) == 0 {
			c.older = int32(at)
			shift = at - int(c.last)
		}
	}
}

// rowAt returns the index of the row of t whose first word is at start.
func rowAt(t *wire.Table, start int32) int { return int(start) / max(t.Words, 1) }

// sizeFault is the fault of a snapshot that is over maxSize.
func sizeFault(size int64) wire.Fault {
	return cursor.Faultf(cursor.ErrTooLarge, "the snapshot's rows take %d bytes, past the limit of %d", size, maxSize)
}

// reuse empties s, for about n new elements. If every state in a history kept the largest
// slice that it ever had, memory would never shrink after a peak. So a slice that is far too
// large is dropped instead.
func reuse[E any](s []E, n int) []E {
	if cap(s) > 4*n+256 {
		return nil
	}
	return s[:0]
}
