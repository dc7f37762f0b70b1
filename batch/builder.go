package batch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// ErrFull means that an entry does not fit in a [Builder] now, but will fit in an
// empty one. Send the batch, call [Builder.Reset], and add the entry again.
var ErrFull = errors.New("batch: full")

// Builder fills a batch entry by entry, up to a byte budget. Once it has grown,
// reusing it allocates nothing. The zero value has a budget of [MaxSize].
type Builder struct {
	// UID and CID go into the header. They may change at any time.
	UID, CID int32

	spare          int // MaxSize minus the budget, so that the zero value has the largest budget
	pointers, body []byte
}

// NewBuilder returns a Builder of batches of at most budget bytes, header and
// pointers included.
func NewBuilder(budget int) *Builder { return &Builder{spare: MaxSize - min(max(budget, 0), MaxSize)} }

// Add copies e into the batch. If e would exceed the budget or a limit of the
// format, it changes nothing and returns [ErrFull], or [message.ErrTooLarge] if
// not even an empty batch could take e.
func (b *Builder) Add(e Entry) error {
	pointer, size := len(b.body), entryHeaderLen+len(e.Content)
	if len(e.Content) > MaxContent || b.Size()+pointerLen+size > MaxSize-b.spare || pointer > maxPointer || b.Len() == MaxEntries {
		return b.refuse(len(e.Content))
	}
	b.pointers = binary.LittleEndian.AppendUint16(b.pointers, uint16(pointer))
	b.body = slices.Grow(b.body, size)[:pointer+size]
	putEntry(b.body[pointer:], &e)
	return nil
}

// refuse returns the error for content of that size, which Add has found not to fit.
func (b *Builder) refuse(size int) error {
	const overhead = headerLen + pointerLen + entryHeaderLen
	switch budget := MaxSize - b.spare; {
	case size > MaxContent:
		return entryTooLarge(b.Size(), b.Len(), 0, size)
	case overhead+size > budget:
		return entryError(b.Size(), b.Len(), message.ErrTooLarge, fmt.Sprintf("size %d needs a batch of %d bytes, over the budget of %d", size, overhead+size, budget))
	}
	return ErrFull
}

// Len returns the number of entries.
func (b *Builder) Len() int { return len(b.pointers) / pointerLen }

// Size returns the length of the batch as it would be encoded now.
func (b *Builder) Size() int { return headerLen + len(b.pointers) + len(b.body) }

// Reset drops the entries, and keeps the budget, UID and CID.
func (b *Builder) Reset() { b.pointers, b.body = b.pointers[:0], b.body[:0] }

// AppendBinary implements [encoding.BinaryAppender]. It fails only if the budget
// is too small for a header.
func (b *Builder) AppendBinary(dst []byte) ([]byte, error) {
	if budget := MaxSize - b.spare; budget < headerLen {
		return dst, batchError(0, message.ErrTooLarge, fmt.Sprintf("the header's %d bytes are over the budget of %d", headerLen, budget))
	}
	dst = slices.Grow(dst, b.Size())[:len(dst)+headerLen]
	putHeader(dst[len(dst)-headerLen:], b.Len(), b.Size(), b.UID, b.CID)
	return append(append(dst, b.pointers...), b.body...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (b *Builder) MarshalBinary() ([]byte, error) {
	wire, err := b.AppendBinary(nil)
	return slices.Clip(wire), err
}
