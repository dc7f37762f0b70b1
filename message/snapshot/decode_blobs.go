package snapshot

import (
	"errors"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// blobs reads a column of texts or contents, for the changed rows or the added ones.
func (d *decoder) blobs(p *draft, c *wire.Column, added, rawGroup bool) {
	n := len(p.changes)
	if added {
		n = len(p.added)
	}
	patched := !added && !rawGroup && peek(d.buf, d.at)>>(64-patchMarkBits) == patchMark
	if patched {
		d.at += patchMarkBits
	}
	for i, number := range d.blobNumbers(d.form(rawGroup), n) {
		if number == 0 || !d.ok() {
			continue
		}
		var start int32
		if added {
			start = p.added[i]
		} else {
			start = p.changes[i].now
		}
		blob := &p.now.Blobs[rowAt(p.Table, start)*p.Blobs+c.At]
		var bytes []byte
		switch {
		case !patched:
			bytes = d.wholeBlob(int64(number - 1))
		case c.Kind == wire.TextColumn:
			bytes = readPatch(d, blob.Text, unzigzag(number-1))
		default:
			bytes = readPatch(d, blob.Content, unzigzag(number-1))
		}
		*blob = d.checkedBlob(c, bytes)
	}
}

// blobNumbers reads a number for each of n rows, which is 0 if its blob stays as it is.
func (d *decoder) blobNumbers(f form, n int) []uint32 {
	if f != rawForm {
		return d.list(f, n)
	}
	d.values = resized(d.values, n)
	d.numbers(d.values, rawLengthOrder)
	return d.values
}

func (d *decoder) wholeBlob(length int64) []byte {
	if !d.has(8 * length) {
		return nil
	}
	bytes := make([]byte, length)
	d.read(bytes)
	return bytes
}

// readPatch reads a patch, and returns what it makes of old.
func readPatch[Old string | []byte](d *decoder, old Old, growth int64) []byte {
	length := int64(len(old)) + growth
	if length < 0 {
		d.malformed("a patch takes %d bytes from %d", -growth, len(old))
		return nil
	}
	d.patchedSize += length
	if !d.allow(max(growth, 0), d.patchedSize) {
		return nil
	}
	bytes := make([]byte, length)
	var from, to int64
	for {
		more := d.flag()
		keep := length - to
		insert := int64(0)
		if more {
			keep = int64(d.number(keepOrder))
			insert = int64(d.number(insertOrder))
		}
		if from < 0 || from+keep > int64(len(old)) || to+keep+insert > length {
			d.malformed("a patch reaches outside its blob")
		}
		if !d.has(8 * insert) {
			return nil
		}
		copy(bytes[to:], old[from:from+keep])
		if !more {
			return bytes
		}
		d.read(bytes[to+keep:][:insert])
		to += keep + insert
		from += keep + insert + unzigzag(d.number(0))
	}
}

// checkedBlob checks the bytes of one text or content, and returns them as a blob.
func (d *decoder) checkedBlob(c *wire.Column, bytes []byte) wire.Blob {
	var bad *message.Error
	switch {
	case len(bytes) == 0:
		return wire.Blob{}
	case c.Kind == wire.TextColumn && len(bytes) > c.Limit:
		d.fail(wire.TooLong(len(bytes), c.Limit))
	case c.Kind == wire.ContentColumn && errors.As(c.Check(wire.NewClientDecoder(bytes, 0)), &bad):
		d.fail(cursor.Faultf(bad.Err, "in the value%s, at its byte %d: %s", bad.Field, bad.Offset, bad.Reason))
	}
	return newBlob(c, bytes)
}

// newBlob returns a blob of column c, which may keep bytes.
func newBlob(c *wire.Column, bytes []byte) wire.Blob {
	if c.Kind == wire.TextColumn {
		return wire.Blob{Text: string(bytes)}
	}
	return wire.Blob{Content: bytes}
}
