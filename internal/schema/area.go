package schema

import (
	"cmp"
	"slices"
)

// ExtensionKind is the number that says what an extension field's value is.
type ExtensionKind uint8

// Kinds 1 to 11 are a bool and the numbers.
const (
	ExtensionString ExtensionKind = 12
	ExtensionBytes  ExtensionKind = 13
	// ExtensionList is a content of its own: a uvarint count, a field's value for
	// each instance of its struct, and an extension area.
	ExtensionList ExtensionKind = 14
)

// Area is the extension area at the end of one content.
type Area struct {
	// Extensions are those that a reader knows, by ascending ID.
	Extensions []Extension
	// Before is the type of what comes before the area: the one struct of a message
	// or a variant, or each of the values in an extension's list.
	Before *Type

	clashes []Clash
}

// Extension is an extension field as it appears in one [Area].
//
// A content's own struct sends a bool, number, string or bytes by itself, under
// that value's kind. All else travels as an [ExtensionList].
type Extension struct {
	*Field
	// Path leads from Area.Before to the field's first place, without indexes, as
	// in ".Entities[].Shield". An error about the field as a whole names this.
	Path string
	Kind ExtensionKind
	// Value is the type of a value that is sent by itself: the field's type, less
	// any optional. It is nil for a list, whose values have the field's type.
	Value *Type
	// Area ends a list, and is nil otherwise.
	Area *Area
}

// HasLists reports whether a reader must find the area before it reads what
// comes before it. See [Tables].
func (a *Area) HasLists() bool {
	return slices.ContainsFunc(a.Extensions, func(x Extension) bool { return x.Kind == ExtensionList })
}

// Find returns the extension with that ID, if the area has one.
func (a *Area) Find(id uint8) (Extension, bool) {
	i, found := slices.BinarySearchFunc(a.Extensions, id, func(x Extension, id uint8) int { return cmp.Compare(x.Ext, id) })
	if !found {
		return Extension{}, false
	}
	return a.Extensions[i], true
}

// Clash is two extension fields that need the same ID in one area.
type Clash struct {
	First, Second Extension
	// In names the struct or the extension that the two paths start from.
	In string
}

// Clashes returns the clashes in every content of p.
func (p *Protocol) Clashes() []Clash {
	var clashes []Clash
	add := func(a *Area, name string) {
		for _, c := range a.clashes {
			clashes = append(clashes, Clash{c.First, c.Second, name})
		}
	}
	for _, s := range p.Structs {
		add(s.Area, s.Name)
	}
	return clashes
}

// findAreas sets s's areas, given those of the structs within it.
func (s *Struct) findAreas() {
	var nested, own []Extension
	for _, f := range s.Fields {
		nested = append(nested, listedIn(f.Type, "."+f.Name)...)
	}
	s.listed = slices.Clone(nested)
	for _, f := range s.Extensions {
		f.listArea = newArea(f.Type, listedIn(f.Type, ""))
		x := Extension{Field: f, Path: "." + f.Name, Kind: ExtensionList, Area: f.listArea}
		s.listed = append(s.listed, x)
		value := f.Type
		if value.Kind == KindOptional {
			value = value.Elem
		}
		if kind := value.extensionKind(); kind != ExtensionList {
			x.Kind, x.Value, x.Area = kind, value, nil
		}
		own = append(own, x)
	}
	self := &Type{Kind: KindStruct, Name: s.ID, Struct: s, Size: s.Size}
	s.listed, s.Area = newArea(self, s.listed).Extensions, newArea(self, append(own, nested...))
}

// listedIn returns the extensions that a value at path adds to the enclosing area.
func listedIn(t *Type, path string) []Extension {
	switch {
	case !t.Grown:
		return nil
	case t.Kind == KindOptional:
		return listedIn(t.Elem, path)
	case t.Kind != KindStruct:
		return listedIn(t.Elem, path+"[]")
	}
	listed := slices.Clone(t.Struct.listed)
	for i := range listed {
		listed[i].Path = path + listed[i].Path
	}
	return listed
}

// newArea keeps the first extension of each ID. One declaration may come many
// times, as it does when its struct is used in several places.
func newArea(before *Type, all []Extension) *Area {
	a := &Area{Before: before}
	slices.SortStableFunc(all, func(x, y Extension) int { return cmp.Compare(x.Ext, y.Ext) })
	for _, x := range all {
		first, taken := a.Find(x.Ext)
		if !taken {
			a.Extensions = append(a.Extensions, x)
		} else if first.Position != x.Position || first.Name != x.Name || first.Type.String() != x.Type.String() {
			a.clashes = append(a.clashes, Clash{First: first, Second: x})
		}
	}
	return a
}

// extensionKind returns the kind under which a content's own struct sends t.
func (t *Type) extensionKind() ExtensionKind {
	switch {
	case t.Encoding != LittleEndian:
	case t.Kind.Width() > 0:
		return numbers[t.Kind].extension
	case t.Kind == KindString && t.Count == CountUvarint:
		return ExtensionString
	case t.Kind == KindBytes && (t.Count == CountUvarint || t.Length > 0):
		return ExtensionBytes
	}
	return ExtensionList
}
