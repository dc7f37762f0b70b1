// Package batch is the packet that carries many messages under one header with a
// user's UID and CID: an HTTP body, a datagram, or one of many on a TCP stream.
//
// A [Batch] is the owned form. A [View] reads a packet in place, a [Builder]
// fills one up to a byte budget, and a [Reader] takes them from a stream.
package batch

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// The format's limits.
const (
	// MaxEntries is the most entries that a batch holds.
	MaxEntries = math.MaxUint8
	// MaxContent is the most content that an entry holds, in bytes.
	MaxContent = math.MaxInt16
	// MaxSize is the length of the largest batch, in bytes.
	MaxSize = headerLen + MaxEntries*pointerLen + maxPointer + entryHeaderLen + MaxContent
)

const (
	headerLen      = 13
	pointerLen     = 2
	entryHeaderLen = 8
	maxPointer     = math.MaxInt16

	totalAt, uidAt, cidAt = 1, 5, 9
)

// Entry is one message in a batch. The unit of Timestamp is the application's.
type Entry struct {
	Group, Type uint8
	Timestamp   int32
	Content     []byte
}

// Message returns e with Group as Class and Type as Flag, so that a
// [message.Mux] can route it. It shares e's Content.
func (e Entry) Message() message.Message {
	return message.Message{Class: e.Group, Flag: e.Type, Content: e.Content}
}

// Batch is many entries under one header. UID names a user and CID is a sub-ID of
// that user, such as a character; the application gives both their meaning. They are
// whatever the peer wrote, and prove nothing about who sent the batch.
type Batch struct {
	UID, CID int32
	Entries  []Entry
}

// AppendBinary implements [encoding.BinaryAppender]. It fails with
// [message.ErrTooLarge] past [MaxEntries] or [MaxContent], or if an entry would
// start more than 32,767 bytes after the first.
func (b Batch) AppendBinary(dst []byte) ([]byte, error) {
	if len(b.Entries) > MaxEntries {
		return dst, batchError(0, message.ErrTooLarge, fmt.Sprintf("%d entries are over the limit of %d", len(b.Entries), MaxEntries))
	}
	first, pointer := headerLen+pointerLen*len(b.Entries), 0
	for i := range b.Entries {
		size := len(b.Entries[i].Content)
		if size > MaxContent || pointer > maxPointer {
			return dst, entryTooLarge(first, i, pointer, size)
		}
		pointer += entryHeaderLen + size
	}

	total := first + pointer
	dst = slices.Grow(dst, total)
	out := dst[len(dst) : len(dst)+total]
	putHeader(out, len(b.Entries), total, b.UID, b.CID)
	pointers, body := out[headerLen:first], out[first:]
	pointer = 0
	for i := range b.Entries {
		binary.LittleEndian.PutUint16(pointers[pointerLen*i:], uint16(pointer))
		e := &b.Entries[i]
		next := pointer + entryHeaderLen + len(e.Content)
		putEntry(body[pointer:next], e)
		pointer = next
	}
	return dst[:len(dst)+total], nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (b Batch) MarshalBinary() ([]byte, error) {
	wire, err := b.AppendBinary(nil)
	return slices.Clip(wire), err
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. wire must be exactly
// one batch; its entries are copied. On failure b is unchanged.
func (b *Batch) UnmarshalBinary(wire []byte) error {
	v, err := ParseView(wire)
	if err == nil {
		*b = v.Clone()
	}
	return err
}

// Clone returns a copy of the batch that is the caller's to keep. Its entries share one
// allocation, so keeping one entry keeps the whole batch in memory.
func (v View) Clone() Batch {
	b := Batch{UID: v.UID(), CID: v.CID()}
	if v.Len() > 0 {
		own := View{bytes.Clone(v.wire)}
		b.Entries = make([]Entry, v.Len())
		for i, e := range own.All() {
			b.Entries[i] = e
		}
	}
	return b
}

func putHeader(dst []byte, count, total int, uid, cid int32) {
	header := (*[headerLen]byte)(dst)
	header[0] = uint8(count)
	binary.LittleEndian.PutUint32(header[totalAt:], uint32(total))
	binary.LittleEndian.PutUint32(header[uidAt:], uint32(uid))
	binary.LittleEndian.PutUint32(header[cidAt:], uint32(cid))
}

// putEntry writes e to dst, which is just long enough.
func putEntry(dst []byte, e *Entry) {
	binary.LittleEndian.PutUint64(dst, uint64(e.Group)|uint64(e.Type)<<8|uint64(uint32(e.Timestamp))<<16|uint64(len(e.Content))<<48)
	copy(dst[entryHeaderLen:], e.Content)
}

// entryTooLarge returns the error for the entry at index, whose size or pointer is over
// the format's limit. first is the offset of the batch's first entry.
func entryTooLarge(first, index, pointer, size int) error {
	reason := fmt.Sprintf("size %d is over the limit of %d", size, MaxContent)
	if size <= MaxContent {
		reason = fmt.Sprintf("pointer %d is over the limit of %d", pointer, maxPointer)
	}
	return entryError(first+pointer, index, message.ErrTooLarge, reason)
}

const subject = "batch: packet"

func batchError(offset int, cause error, reason string) *message.Error {
	return &message.Error{Subject: subject, Offset: int64(offset), Reason: reason, Err: cause}
}

func entryError(offset, index int, cause error, reason string) *message.Error {
	return &message.Error{Subject: fmt.Sprintf("batch: entry %d", index), Offset: int64(offset), Reason: reason, Err: cause}
}
