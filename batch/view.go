package batch

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/message"
)

// View is a checked batch, read in place. It and its entries are borrowed: they
// are valid while the bytes that it was parsed from stay unchanged. The zero
// value is an empty batch.
type View struct{ wire []byte }

// ParseView checks all of b, which must be exactly one batch, so that reading
// the View needs no copy and cannot fail.
func ParseView(b []byte) (View, error) {
	if err := check(b); err != nil {
		return View{}, err
	}
	return View{slices.Clip(b)}, nil
}

// check returns an error unless b is exactly one valid batch.
func check(b []byte) *message.Error {
	if len(b) < headerLen {
		return batchError(0, message.ErrTruncated, fmt.Sprintf("ends after %d of the header's %d bytes", len(b), headerLen))
	}
	first := headerLen + pointerLen*int(b[0])
	switch total := int(int32(binary.LittleEndian.Uint32(b[totalAt:]))); {
	case total < first:
		return batchError(0, message.ErrMalformed, fmt.Sprintf("total %d leaves no room for the header and %d pointers", total, b[0]))
	case total > len(b):
		return batchError(0, message.ErrTruncated, fmt.Sprintf("ends after %d of %d bytes", len(b), total))
	case total < len(b):
		return batchError(total, message.ErrMalformed, fmt.Sprintf("%d bytes follow its end", len(b)-total))
	}

	pointers, body := b[headerLen:first], b[first:]
	end := 0
	for at := 0; at+pointerLen <= len(pointers); at += pointerLen {
		// In a valid batch, each pointer equals the end of the entry before. Finding the
		// entry by its pointer means that no iteration has to wait for the last one's
		// result, so the processor can check several entries at once.
		pointer := int(int16(binary.LittleEndian.Uint16(pointers[at : at+pointerLen : at+pointerLen])))
		content := pointer + entryHeaderLen
		if pointer != end || content > len(body) {
			return badPointer(first, at, pointer, end, len(b))
		}
		size := int(int16(binary.LittleEndian.Uint16(body[content-2 : content : content])))
		end = content + size
		if size < 0 {
			return entryError(first+pointer, at/pointerLen, message.ErrMalformed, fmt.Sprintf("size %d is negative", size))
		}
	}
	if end != len(body) {
		return batchError(0, message.ErrMalformed, fmt.Sprintf("entries end at byte %d, not at the total of %d", first+end, len(b)))
	}
	return nil
}

func badPointer(first, at, pointer, want, total int) *message.Error {
	if pointer != want {
		return entryError(headerLen+at, at/pointerLen, message.ErrMalformed, fmt.Sprintf("pointer is %d, not %d", pointer, want))
	}
	return entryError(headerLen+at, at/pointerLen, message.ErrMalformed, fmt.Sprintf("header at byte %d runs past the total of %d", first+pointer, total))
}

// UID returns the user's ID.
func (v View) UID() int32 { return v.headerInt(uidAt) }

// CID returns the user's sub-ID.
func (v View) CID() int32 { return v.headerInt(cidAt) }

func (v View) headerInt(at int) int32 {
	if v.wire == nil {
		return 0
	}
	return int32(binary.LittleEndian.Uint32(v.wire[at:]))
}

// Bytes returns the batch as it was parsed, for its size or to forward it. It is
// borrowed like v, and nil for the zero View.
func (v View) Bytes() []byte { return v.wire }

// Len returns the number of entries.
func (v View) Len() int {
	if len(v.wire) == 0 {
		return 0
	}
	return int(v.wire[0])
}

// At returns entry i in constant time. Like a slice, it panics unless
// 0 <= i < v.Len().
func (v View) At(i int) Entry {
	// Inlining this into the caller's loop makes a walk over the entries a fifth faster.
	return inline.Call(func() Entry {
		count := v.Len()
		if uint(i) >= uint(count) {
			panic("batch: entry index out of range")
		}
		at := headerLen + pointerLen*i
		at = headerLen + pointerLen*count + int(binary.LittleEndian.Uint16(v.wire[at:at+pointerLen:at+pointerLen]))
		content := at + entryHeaderLen
		header := binary.LittleEndian.Uint64(v.wire[at:content:content])
		end := content + int(header>>48)
		return Entry{uint8(header), uint8(header >> 8), int32(header >> 16), v.wire[content:end:end]}
	})
}

// All returns the entries in order, with their indexes.
func (v View) All() iter.Seq2[int, Entry] {
	return func(yield func(int, Entry) bool) {
		for i := range v.Len() {
			if !yield(i, v.At(i)) {
				return
			}
		}
	}
}
