package inspect

import (
	"strconv"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/schema"
	"github.com/gamewire/gamewire/message"
)

// A nested struct's extensions lie in lists at the end of the content, but each value is
// shown with its struct. So the decoder first skips the fixed part and opens the lists, as
// generated code does. Faults that it meets on the way are left for the reading that
// follows, which can name their fields. "Growth" in docs/wire-formats.md has the format.

// lists has an element for each extension that one content declares as a list.
type lists []list

// list is the values of one extension, for all the instances of its struct.
type list struct {
	id        uint8
	values    cursor.Cursor // at the next value
	inner     lists         // of the structs within the values
	count     int           // of the values; 0 if the list is absent
	instances int           // of the struct, so far
}

func (in lists) find(id uint8) *list {
	for i := range in {
		if in[i].id == id {
			return &in[i]
		}
	}
	return nil
}

// next counts an instance of the struct, and reports whether l has a value for it.
func (l *list) next() bool {
	l.instances++
	return l.instances <= l.count
}

// content reads all of c as a message or a variant.
func (d *decoder) content(c *cursor.Cursor, s *schema.Struct) bool {
	in := d.openLists(*c, s.Area, 1)
	d.both("{")
	if !d.fields(c, in, s) || !d.finish(c, in, s.Area, "$ext") {
		return false
	}
	d.both("}")
	return true
}

// openLists finds the lists in the area that follows count values.
func (d *decoder) openLists(c cursor.Cursor, area *schema.Area, count int) (in lists) {
	for _, x := range area.Extensions {
		if x.Kind == schema.ExtensionList {
			in = append(in, list{id: x.Ext})
		}
	}
	if in == nil || !d.skip(&c, area.Before, count) {
		return in
	}
	for seen := (cursor.IDSet{}); c.Len() > 0; {
		id, kind, value := c.Field(&seen)
		l := in.find(id)
		if c.Failed() || l == nil || schema.ExtensionKind(kind) != schema.ExtensionList {
			continue
		}
		x, _ := area.Find(id)
		l.values = justRead(&c, value)
		l.count = l.values.Count(cursor.Uvarint, cursor.MaxCount, 0)
		l.inner = d.openLists(l.values, x.Area, l.count)
	}
	return in
}

// skip moves c past the fixed parts of count values, and reports whether it could.
func (d *decoder) skip(c *cursor.Cursor, t *schema.Type, count int) bool {
	d.muted++
	d.skipping = true
	ok := true
	for i := 0; i < count && t.MinSize > 0 && ok; i++ {
		ok = d.value(c, nil, t)
	}
	d.muted--
	d.skipping = false
	return ok
}

// finish reads the rest of c as an extension area, whose lists' values have been read. It
// writes the other extensions as members, and names an unknown one by prefix and its ID.
func (d *decoder) finish(c *cursor.Cursor, in lists, area *schema.Area, prefix string) bool {
	var seen cursor.IDSet
	for c.Len() > 0 {
		at, left := c.Off, c.Len()
		id, kind, value := c.Field(&seen)
		x, known := area.Find(id)
		switch {
		case c.Failed() && !known:
			return d.fail(at, c.Fault().Cause, "%d bytes are left over, as if the sender declared other fields", left)
		case c.Failed():
			d.fail(at, c.Fault().Cause, "extension %d: %s", id, c.Fault().Reason)
			return d.within(x.Path)
		case !known:
			d.member(prefix + strconv.Itoa(int(id)))
			d.unknownExtension(kind, value)
		case schema.ExtensionKind(kind) != x.Kind:
			d.fail(at, cursor.ErrMalformed, "extension %d holds %s, not %s", id, cursor.KindName(kind), cursor.KindName(uint8(x.Kind)))
			return d.within(x.Path)
		case x.Kind == schema.ExtensionList:
			if !d.finishList(at, in.find(id), x, prefix) {
				return d.within(x.Path)
			}
		default:
			d.member(x.Name)
			if !d.ownExtension(at, x.Value, value) {
				return d.within(x.Path)
			}
		}
	}
	for _, x := range area.Extensions {
		if x.Required && !seen.Has(x.Ext) && (x.Kind != schema.ExtensionList || in.find(x.Ext).instances > 0) {
			d.fail(c.End, message.ErrMissing, "required extension %d is missing", x.Ext)
			return d.within(x.Path)
		}
	}
	return true
}

func (d *decoder) finishList(at int, l *list, x schema.Extension, prefix string) bool {
	switch {
	case l.values.Failed():
		return d.fail(at, cursor.ErrMalformed, "extension %d has no valid count", l.id)
	case l.count != l.instances:
		return d.fail(at, cursor.ErrMalformed, "extension %d has %d values for %d instances of the struct", l.id, l.count, l.instances)
	}
	return d.finish(&l.values, l.inner, x.Area, prefix+strconv.Itoa(int(l.id))+".")
}

// ownExtension writes a value that is sent by itself, in the field at that offset.
func (d *decoder) ownExtension(at int, t *schema.Type, value []byte) bool {
	switch size := int64(len(value)); {
	case t.Kind.Width() > 0:
		c := cursor.New(value) // whose size Cursor.Field has checked
		d.number(t, readNumber(&c, t))
	case t.Count == schema.CountFixed && size != t.Length:
		return d.fail(at, cursor.ErrMalformed, "the extension holds %d bytes, not %d", size, t.Length)
	case size > t.Limit():
		return d.fail(at, cursor.ErrTooLarge, "length %d is over the field's limit of %d", size, t.Limit())
	default:
		d.blob(string(value), t.Kind == schema.KindString)
	}
	return true
}

// unknownExtension writes an extension as far as its kind tells. A list is shown as bytes.
func (d *decoder) unknownExtension(kind uint8, value []byte) {
	name := cursor.KindName(kind) // which for a number or a string is also its schema.Kind
	d.beginTagged(name)
	d.ownExtension(0, &schema.Type{Kind: schema.Kind(name)}, value)
	d.endTagged()
}
