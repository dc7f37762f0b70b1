package schema

import "strings"

// A varint has the same bytes whatever its field's width, and a max changes no byte. So two
// versions may differ in those, as long as a reader refuses what it cannot hold.

// looseShape spells t's kind and options, but for its max and the width of a varint.
// Fingerprints hash it, so the spelling must never change.
func (t *Type) looseShape() string {
	if !t.isVarintInteger() {
		unlimited := *t
		unlimited.Max = 0
		return string(t.Kind) + unlimited.options()
	}
	switch {
	case !t.Kind.IsSigned():
		return "unsigned varint"
	case t.Encoding == Zigzag:
		return "signed zigzag"
	case t.Kind == KindInt64:
		// A narrower -1 is five bytes, which an int64 would read as 4,294,967,295.
		return "signed long varint"
	}
	return "signed varint"
}

func (t *Type) exactShape() string { return string(t.Kind) + t.options() }

func (t *Type) isVarintInteger() bool {
	return (t.Encoding == Varint || t.Encoding == Zigzag) && t.Kind != KindTime && t.Kind != KindDuration
}

// canWiden reports whether t is or holds a varint, or a length that may have a max.
func (t *Type) canWiden() bool {
	counted := t.Kind == KindString || t.Kind == KindBytes || t.Kind == KindList || t.Kind == KindMap
	return t.isVarintInteger() || counted && t.Count != CountFixed || t.Elem != nil && t.Elem.canWiden()
}

// spell joins the shapes of t, its keys and its elements, up to the named type that it ends in.
func (t *Type) spell(shape func(*Type) string) string {
	var text strings.Builder
	for ; t != nil; t = t.Elem {
		text.WriteString(" " + shape(t))
		if t.Key != nil {
			text.WriteString(" " + shape(t.Key))
		}
	}
	return text.String()
}

// sameShape compares two types, up to the named types in them.
func sameShape(old, next *Type) bool {
	return old.spell((*Type).exactShape) == next.spell((*Type).exactShape)
}

// sameButForRange is sameShape, but lets varints have other widths and lengths other limits.
func sameButForRange(old, next *Type) bool {
	return old.spell((*Type).looseShape) == next.spell((*Type).looseShape)
}
