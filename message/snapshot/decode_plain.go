package snapshot

import (
	"encoding/binary"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/transcode"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/wiregen/wire"
)

// This file turns an ordinary message into a state's rows. plain.go explains why, and how
// extensions are handled.

// partialContent is a content whose value has been found, but whose extension lists are
// still being gathered from those of the message.
type partialContent struct {
	in     place
	column *wire.Column
	offset int
	value  []byte // borrowed from the input
	area   []byte
}

// plainMessage reads the rest of the input as the message.
func (d *decoder) plainMessage() {
	for i := range d.tables {
		d.startPatch(i)
	}
	d.instances, d.plainSize = d.instances[:0], 0
	d.begin(d.tables[0].Path)
	d.patches[0].addRow(nil)
	d.plainRow(d.rootSteps(), place{})
	d.plainArea(0, d.end)
	for _, c := range d.contents {
		// A source keeps an empty blob for the zero value, and sizes should agree.
		if d.ok() && !allZero(c.value) {
			d.path, d.offset = c.column.Path, c.offset
			*d.blobAt(c.in, c.column) = d.checkedBlob(c.column, slices.Concat(c.value, c.area))
		}
	}
	clear(d.contents)
	d.contents = d.contents[:0]
	for i := 1; i < len(d.tables) && d.ok(); i++ {
		d.inheritKeys(i)
	}
}

func (d *decoder) blobAt(in place, c *wire.Column) *wire.Blob {
	return &d.now.tables[in.table].Blobs[in.row*d.tables[in.table].Blobs+c.At]
}

// plainRow reads the values that a sequence of steps puts in one row.
func (d *decoder) plainRow(body int, in place) {
	t := &d.tables[in.table]
	words := d.now.tables[in.table].Words[in.row*t.Words:]
	for i := range d.plan[body] {
		switch step := &d.plan[body][i]; step.Op {
		case transcode.Number, transcode.Time:
			n := d.plainNumber(step)
			if step.Op == transcode.Time {
				n += transcode.MicrosBefore1970
			}
			if words[step.At] = uint32(n); step.Size == 8 {
				words[step.At], words[step.At+1] = wire.Split(n)
			}
		case transcode.Bool:
			words[step.At] = min(d.bits(8), 1)
		case transcode.Text, transcode.Content:
			d.plainBlob(step, in)
		case transcode.Optional, transcode.Present:
			if step.Op == transcode.Present || d.bits(8) != 0 {
				words[step.At] = 1
				d.plainRow(step.Body, in)
			}
		case transcode.NotNil:
			if d.bits(8) == 0 {
				d.malformed("a keyed list holds nil")
			}
		case transcode.Rows:
			d.plainRows(step, in)
		default:
			d.instances = append(d.instances, instance{step: step, in: in, content: noContent, count: 1})
		}
	}
}

func (d *decoder) plainBlob(step *transcode.Step, in place) {
	column, start := findBlobColumn(&d.tables[in.table].Group, step.At), d.at
	d.begin(column.Path)
	switch {
	case step.Op == transcode.Content:
		d.skipContent(&d.bitReader, step.Body, 1, in, len(d.contents))
		d.contents = append(d.contents, partialContent{in: in, column: column, offset: start / 8, value: d.since(start)})
	case step.Encoding == transcode.FieldCount:
		*d.blobAt(in, column) = d.blob(column, int64(d.fieldEnd-start)/8)
	default:
		*d.blobAt(in, column) = d.blob(column, d.count(step))
	}
	d.begin(d.tables[in.table].Path)
}

// findBlobColumn returns the column of a row's blob, or nil if it is not within g.
func findBlobColumn(g *wire.Group, at int) (found *wire.Column) {
	for i := range g.Columns {
		if c := &g.Columns[i]; c.At == at && isBlob(c) {
			return c
		}
	}
	for i := 0; i < len(g.Extensions) && found == nil; i++ {
		found = findBlobColumn(&g.Extensions[i], at)
	}
	return found
}

// plainRows reads the rows of a table that belong to one row of its parent.
func (d *decoder) plainRows(step *transcode.Step, parent place) {
	p := &d.patches[step.At]
	d.begin(p.Path)
	count := d.count(step)
	if d.plainSize += count * rowSize(p.Table); !d.allowRows(p.Table, count, d.plainSize) {
		return
	}
	for i := 0; i < int(count) && d.ok(); i++ {
		row := len(p.added)
		p.addRow(nil)
		// The parent's key may come later in the message, so its index stands in for now.
		words := p.now.Words[row*p.Words:]
		if words[0] = uint32(parent.row); p.Array {
			words[len(p.Keys)-1] = uint32(i)
		}
		d.begin(p.Path)
		d.plainRow(step.Body, place{step.At, row})
	}
	d.begin(d.tables[parent.table].Path)
}

// inheritKeys gives each row of a table its parent's key, and checks the order of the rows.
func (d *decoder) inheritKeys(index int) {
	t, words := &d.tables[index], d.now.tables[index].Words
	parent, parentWords := &d.tables[t.Parent], d.now.tables[t.Parent].Words
	for at := 0; at < len(words) && t.Parent > 0; at += t.Words {
		copy(words[at:at+len(parent.Keys)], parentWords[int(words[at])*parent.Words:])
	}
	if d.begin(t.Path); firstUnordered(t, words) >= 0 {
		d.malformed("a new row's key is out of order, or is already there")
	}
}

// plainArea reads extension fields up to the bit at end, for the instances from first on.
func (d *decoder) plainArea(first, end int) {
	for previous := -1; d.ok(); {
		d.begin(d.tables[0].Path)
		id, kind, length := pastEveryID, 0, int64(0)
		if d.at < end {
			id, kind, length = int(d.bits(8)), int(d.bits(8)), int64(d.varint())
		}
		if d.has(8 * length); id <= previous {
			d.malformed("extension %d comes after extension %d", id, previous)
		}
		for _, x := range d.instances[first:] {
			if x.step.Op == transcode.RequiredExtension && previous < x.step.At && x.step.At < id && d.ok() {
				d.fail(cursor.Faultf(message.ErrMissing, "required extension %d is missing", x.step.At))
			}
		}
		if id == pastEveryID || !d.ok() {
			return
		}
		fieldEnd := d.at + 8*int(length)
		if count, step := countInstances(d.instances[first:], id); step == nil {
			if d.at = fieldEnd; d.tables[0].Skipped != nil {
				d.tables[0].Skipped(uint8(id))
			}
		} else if kind != step.Size || isList(step) && int64(d.varint()) != count {
			d.malformed("extension %d is not of kind %d, with %d values", id, step.Size, count)
		} else {
			d.plainField(step, first, fieldEnd)
		}
		if d.begin(d.tables[0].Path); d.at != fieldEnd {
			d.malformed("extension %d does not have the length that it gives", id)
		}
		previous = id
	}
}

// plainField reads one extension's value for each instance, and then the area that ends its list.
func (d *decoder) plainField(step *transcode.Step, first, end int) {
	last := len(d.instances)
	d.fieldEnd = end
	for i := first; i < last && d.ok(); i++ {
		x, start := d.instances[i], d.at
		if x.step.At != step.At {
			continue
		}
		if d.begin(d.tables[x.in.table].Path); x.content == noContent {
			d.plainRow(x.step.Body, x.in)
			continue
		}
		d.skipContent(&d.bitReader, x.step.Body, x.count, x.in, x.content)
		c, values := &d.contents[x.content], d.since(start)
		if d.instances[i].mark = len(c.area); !isLeftOut(step, values) {
			c.area = append(binary.AppendUvarint(c.area, uint64(x.count)), values...)
		}
	}
	if isList(step) {
		d.plainArea(last, end)
	}
	d.instances = d.instances[:last]
	for _, x := range d.instances[first:] {
		if x.step.At == step.At && x.content != noContent && len(d.contents[x.content].area) > x.mark {
			d.contents[x.content].area = wrapField(d.contents[x.content].area, x.mark, step)
		}
	}
}
