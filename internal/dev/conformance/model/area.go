package model

import (
	"maps"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// An extension is a field as one content's extension area holds it.
type extension struct {
	Field
	path string // from the content to the field's first place
	kind message.Kind
}

// An area is the extensions that a content's reader knows, by ID.
type area map[uint8]extension

func (a area) ids() []uint8 { return slices.Sorted(maps.Keys(a)) }

// structArea returns the area of a message or a variant.
func structArea(t *Type) area {
	a := listArea(t)
	for _, f := range t.Fields {
		if f.extension {
			a[f.id] = extension{f, "." + f.Name, f.Type.withoutPointer().ownKind()}
		}
	}
	return a
}

// listArea returns the area that follows a list of values of type t.
func listArea(t *Type) area {
	a := area{}
	a.collect(t, "")
	return a
}

func (a area) collect(t *Type, path string) {
	switch {
	case t.body:
		return
	case t.Kind == Pointer:
		a.collect(t.Elem, path)
	case t.Kind == Slice, t.Kind == Map, t.Kind == Array && t.Len > 0:
		a.collect(t.Elem, path+"[]")
	}
	for _, f := range t.Fields {
		if _, taken := a[f.id]; f.extension && !taken {
			a[f.id] = extension{f, path + "." + f.Name, message.KindList}
		} else if !f.extension {
			a.collect(f.Type, path+"."+f.Name)
		}
	}
}

// extensionsByID returns the indexes of a struct's extension fields, by ascending ID.
func (t *Type) extensionsByID() (indexes []int) {
	for i, f := range t.Fields {
		if f.extension {
			indexes = append(indexes, i)
		}
	}
	slices.SortFunc(indexes, func(i, j int) int { return int(t.Fields[i].id) - int(t.Fields[j].id) })
	return indexes
}

func (t *Type) withoutPointer() *Type {
	if t.Kind == Pointer {
		return t.Elem
	}
	return t
}

// ownKind returns the kind under which a content's own struct sends an extension of type t.
func (t *Type) ownKind() message.Kind {
	switch {
	case t.isVarint(), t.encoding == "be" && t.Bits > 8, t.count != "":
		return message.KindList
	case t.Kind == Bool:
		return message.KindBool
	case t.Kind == Float:
		return map[int]message.Kind{32: message.KindFloat32, 64: message.KindFloat64}[t.Bits]
	case t.Kind == Duration, t.Kind == Integer && t.Signed:
		return map[int]message.Kind{8: message.KindInt8, 16: message.KindInt16, 32: message.KindInt32, 64: message.KindInt64}[t.Bits]
	case t.Kind == Integer:
		return map[int]message.Kind{8: message.KindUint8, 16: message.KindUint16, 32: message.KindUint32, 64: message.KindUint64}[t.Bits]
	case t.Kind == String:
		return message.KindString
	case t.Kind == Bytes, t.Kind == ByteArray && t.Len > 0:
		return message.KindBytes
	}
	return message.KindList
}
