package snapshot

import (
	"errors"
	"slices"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// Commit d6cb0cb sent the ordinary message whenever that was shorter than
// the changes: a plain snapshot. No source sends one any more, but recordings hold them, and
// the snapshots that follow may use one as their baseline. So a replica decodes the message,
// and then packs the value into rows, as the source did.

// packPlain packs the ordinary message of a T.
func packPlain[T any](described *wire.Snapshot[T], packer *wire.Packer, content []byte) error {
	defer packer.Release()
	v := new(T)
	if err := described.Read(wire.NewClientDecoder(content, 0), v); err != nil {
		return err
	}
	return described.Pack(packer, v)
}

// plainMessage reads the rest of the input as the ordinary message.
func (d *decoder) plainMessage() {
	start := d.at / 8
	packer := wire.Packer{Tables: make([]wire.PackedRows, len(d.tables))}
	d.err = d.packPlain(&packer, d.buf[start:d.end/8])
	var bad *message.Error
	if errors.As(d.err, &bad) {
		bad.Offset += int64(start)
	}
	for i := 0; i < len(d.tables) && d.ok(); i++ {
		t := &d.tables[i]
		packed := &packer.Tables[i]
		if i > 0 && firstUnordered(t, packed.Words) >= 0 {
			d.begin(t.Path)
			d.malformed("a new row's key is out of order, or is already there")
		}
		rows := &d.now.tables[i]
		rows.Words = packed.Words
		rows.Blobs = make([]wire.Blob, len(packed.Blobs))
		copyBlobs(t, &t.Group, rows.Blobs, packed.Blobs, packer.Bytes)
	}
}

// copyBlobs fills in the blobs of one group, in every row of t.
func copyBlobs(t *wire.Table, g *wire.Group, blobs []wire.Blob, spans []wire.Span, bytes []byte) {
	for i := range g.Columns {
		c := &g.Columns[i]
		for at := c.At; isBlob(c) && at < len(spans); at += t.Blobs {
			blobs[at] = newBlob(c, slices.Clone(bytes[spans[at].Start:spans[at].End]))
		}
	}
	for i := range g.Extensions {
		copyBlobs(t, &g.Extensions[i], blobs, spans, bytes)
	}
}
