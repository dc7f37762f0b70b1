package model

import (
	"math"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// An inputArea is the extension area of one content that is being read.
type inputArea struct {
	known     area
	lists     map[uint8]*inputList // those that findLists found
	instances map[uint8]int        // of each list's struct, so far
}

type inputList struct {
	*cursor     // at the next value
	count   int // of values
	area    *inputArea
}

func readContent(c *cursor, t *Type, path string) Value {
	in := findLists(*c, structArea(t), t, 1)
	v := c.value(in, t, path)
	in.finish(c, path, func(x extension, value Value) {
		if !x.Retired {
			v.Items[slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == x.Name })] = value
		}
	})
	return v
}

// findLists skips count values of type before, and finds the lists in the area that follows.
// It gives up at a fault, which the read itself then meets.
func findLists(c cursor, known area, before *Type, count int) *inputArea {
	in := &inputArea{known, map[uint8]*inputList{}, map[uint8]int{}}
	catch(func() {
		for i := 0; i < count && before.minSize() > 0; i++ {
			c.skip(before)
		}
		for start := c.at; c.left() > 0; {
			id, kind, value := c.field(start, "")
			if x := known[id]; x.kind == message.KindList && kind == message.KindList {
				catch(func() {
					// The count is not held against the bytes left, so a value that is cut short is at fault itself.
					n := value.count(&Type{Kind: Slice, Elem: &Type{Kind: Struct}}, math.MaxInt32, "")
					in.lists[id] = &inputList{value, n, findLists(*value, listArea(x.Type), x.Type, n)}
				})
			}
		}
	})
	return in
}

// field reads the next field of the area that began at start. Package message judges
// it, together with the fields before it, which are known to be good.
func (c *cursor) field(start int, path string) (id uint8, kind message.Kind, value *cursor) {
	r := message.NewReader(c.data[c.at:])
	id, kind = r.ReadUint8(), message.Kind(r.ReadUint8())
	size := len(r.View(r.ReadCount(1)))
	end := len(c.data) - r.Len()
	if err := new(message.Extensions).UnmarshalBinary(c.data[start:end]); err != nil {
		fail(FaultOf(err).Cause, path, c.at)
	}
	c.at = end
	return id, kind, c.between(end-size, end)
}

// next gives one instance of a struct its extension f.
func (in *inputArea) next(f Field, path string) Value {
	in.instances[f.id]++
	if list := in.lists[f.id]; list != nil && in.instances[f.id] <= list.count {
		return list.value(list.area, f.Type, path)
	}
	return f.Type.Zero()
}

// finish checks the area against its declaration. It passes the extensions that are not lists to store.
func (in *inputArea) finish(c *cursor, path string, store func(extension, Value)) {
	present := map[uint8]bool{}
	for start := c.at; c.left() > 0; {
		at := c.at
		x, known := in.known[c.data[at]]
		id, kind, value := c.field(start, path+x.path)
		present[id] = true
		switch list := in.lists[id]; {
		case !known:
		case kind != x.kind:
			fail(malformed, path+x.path, at)
		case kind != message.KindList:
			store(x, readOwn(value, x.Type, path+x.path, at))
		case list == nil || list.count != in.instances[id]:
			fail(malformed, path+x.path, at)
		default:
			list.area.finish(list.cursor, path+x.path, nil)
		}
	}
	for _, id := range in.known.ids() {
		if x := in.known[id]; x.required && !present[id] && in.instances[id] > 0 {
			fail(missing, path+x.path, len(c.data))
		}
	}
}

// readOwn reads an extension that is not a list, from the field that starts at offset.
func readOwn(value *cursor, t *Type, path string, offset int) Value {
	switch {
	case t.Kind == Pointer:
		return Value{Items: []Value{readOwn(value, t.Elem, path, offset)}}
	case t.Kind == ByteArray && value.left() != t.Len:
		fail(malformed, path, offset)
	case value.left() > t.limit():
		fail(tooLarge, path, offset)
	case t.Kind == String, t.Kind == Bytes:
		return Value{Text: value.rest()}
	}
	return value.value(nil, t, path)
}
