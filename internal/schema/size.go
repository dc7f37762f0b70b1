package schema

import "math"

// MaxContent is the size of the largest content. Sizes stop growing just past it,
// so that no sum or product of them overflows.
const MaxContent = math.MaxInt32 - 1

// maxFlatValues bounds the values of a struct that is written out wherever it is
// used. A larger one gets a call, so that code grows in line with the schema.
const maxFlatValues = 16

// Size is what is known of a value's bytes before there is a value. It counts only
// the fixed part of the enclosing content, never its extension area.
type Size struct {
	// MinSize is the fewest bytes that a value takes.
	MinSize int64
	// Fixed says that every value takes MinSize bytes.
	Fixed bool
	// Plain says that, besides, any bytes are a valid value and it has no
	// extensions. Times and fixed strings are Fixed but not Plain.
	Plain bool
	// Flat says that a Plain value is also small enough to join a fixed run.
	Flat bool
	// Grown says that the value holds a struct with extensions, other than in a
	// union's variant or a body, and so adds to the enclosing content's extension area.
	Grown bool

	values int // of a Flat value, with structs written out and an array's element counted once
}

// Piece is a part of a struct's fixed fields: either a fixed run, which is
// neighbouring Flat fields that share one bounds check, or one other field.
type Piece struct {
	Fields []*Field
	Run    bool
	Size   int64 // of a run, which may be 0
}

// Leaf is a bool, a number or a whole array within a fixed run.
type Leaf struct {
	// Path leads to it from the run's struct, through nested structs.
	Path   []*Field
	Type   *Type
	Offset int64 // in the run
}

// Name returns the leaf's path as an error shows it, as in ".Pos.X".
func (l Leaf) Name() (name string) {
	for _, f := range l.Path {
		name += "." + f.Name
	}
	return name
}

// Leaves returns the values of a run that take any bytes, in order. When the input
// ends inside a run, the error names the first leaf that is not whole.
func (p Piece) Leaves() []Leaf {
	var leaves []Leaf
	var offset int64
	var add func(outer, fields []*Field)
	add = func(outer, fields []*Field) {
		for _, f := range fields {
			switch path := append(outer[:len(outer):len(outer)], f); {
			case f.Type.MinSize == 0:
			case f.Type.Kind == KindStruct:
				add(path, f.Type.Struct.Fields)
			default:
				leaves = append(leaves, Leaf{path, f.Type, offset})
				offset += f.Type.MinSize
			}
		}
	}
	add(nil, p.Fields)
	return leaves
}

func plain(size int64) Size {
	return Size{MinSize: size, Fixed: true, Plain: true, Flat: true, values: 1}
}

// measure returns t's size, given those of its parts.
func (t *Type) measure() Size {
	switch {
	case t.IsBody():
		return Size{MinSize: 1}
	case t.Kind == KindStruct:
		return t.Struct.Size
	case t.Kind == KindArray && t.Length == 0:
		return plain(0)
	case t.Kind == KindArray:
		size := t.Elem.Size
		size.MinSize = min(t.Length*size.MinSize, MaxContent+1)
		return size
	case t.Count == CountFixed && t.Kind == KindBytes:
		return plain(t.Length)
	case t.Count == CountFixed:
		return Size{MinSize: t.Length, Fixed: true}
	case t.Kind.Width() == 0:
		return Size{MinSize: t.Count.minSize(), Grown: t.Elem != nil && t.Elem.Grown}
	case t.Encoding != LittleEndian && t.Encoding != BigEndian:
		return Size{MinSize: 1}
	case t.Kind == KindTime:
		return Size{MinSize: t.Kind.Width(), Fixed: true}
	}
	return plain(t.Kind.Width())
}

// minSize is also right for an optional's flag and a union's number.
func (c Count) minSize() int64 {
	switch c {
	case Count16:
		return 2
	case Count32:
		return 4
	}
	return 1
}

// measure sets s's size and pieces, given the sizes of its fields.
func (s *Struct) measure() {
	grown := len(s.Extensions) > 0
	s.Size, s.Pieces = Size{Fixed: true, Plain: !grown, Flat: !grown, Grown: grown}, nil
	for _, f := range s.Fields {
		t := f.Type
		joinsRun := t.Flat && !f.Retired
		s.MinSize, s.values = min(s.MinSize+t.MinSize, MaxContent+1), min(s.values+max(t.values, 1), maxFlatValues+1)
		s.Fixed, s.Plain, s.Grown = s.Fixed && t.Fixed, s.Plain && t.Plain, s.Grown || t.Grown
		s.Flat = s.Flat && joinsRun && s.values <= maxFlatValues

		if last := len(s.Pieces) - 1; last < 0 || !joinsRun || !s.Pieces[last].Run {
			s.Pieces = append(s.Pieces, Piece{Run: joinsRun})
		}
		piece := &s.Pieces[len(s.Pieces)-1]
		piece.Fields = append(piece.Fields, f)
		if piece.Run {
			piece.Size += t.MinSize
		}
	}
}
