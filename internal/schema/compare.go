package schema

import (
	"fmt"
	"slices"
)

// Compare returns a line for each change from old to next that breaks peers built
// with old. Each names the place, the change and the way to avoid it.
//
// For routed messages, it finds a change exactly if the two fingerprints do not match.
// "Versions" in docs/wiregen.md lists the compatible changes.
func Compare(old, next *Protocol) []string {
	c := newComparison()
	c.messages(old, next)
	return c.changes
}

// Notes returns a line for each compatible change that peers built with old will notice.
func Notes(old, next *Protocol) []string {
	c := newComparison()
	c.messages(old, next)
	return c.notes
}

// Succession is a struct of one version, and the one in its place in the next.
type Succession struct{ Old, Next *Struct }

// Successions returns the structs that [Compare] holds to each other, whatever their names.
func Successions(old, next *Protocol) []Succession {
	c := newComparison()
	c.messages(old, next)
	return c.successions
}

type comparison struct {
	changes     []string
	notes       []string
	successions []Succession
	snapshot    bool // the current message is one, so keys matter
	widens      bool // both sides of the current message can skip it if a value does not fit
	placements  placements
	compared    map[comparedPair]bool
}

// comparedPair is two structs, areas, unions or enums.
type comparedPair struct {
	old, next        any
	snapshot, widens bool
}

func newComparison() *comparison {
	return &comparison{placements: placements{}, compared: map[comparedPair]bool{}}
}

// isNew reports whether a pair has yet to be compared. A type that many messages
// share is reported once, at the first path that reaches it.
func (c *comparison) isNew(old, next any) bool {
	pair := comparedPair{old, next, c.snapshot, c.widens}
	defer func() { c.compared[pair] = true }()
	return !c.compared[pair]
}

func (c *comparison) breaks(path, format string, args ...any) {
	if change := path + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.changes, change) {
		c.changes = append(c.changes, change)
	}
}

func (c *comparison) note(path, format string, args ...any) {
	if note := path + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

// area compares two contents.
func (c *comparison) area(path string, old, next *Area) {
	if !c.isNew(old, next) {
		return
	}
	before := len(c.changes)
	c.types(path, old.Before, next.Before)
	fieldsStayed := len(c.changes) == before

	for _, x := range old.Extensions {
		switch now, ok := next.Find(x.Ext); {
		case !ok && x.Required:
			c.breaks(path+x.Path, "extension %d was removed or given another ID, and older peers require it; to retire it, name it _ and add was=%s to its tag", x.Ext, x.lastName())
		case !ok:
			c.note(path+x.Path, "extension %d was removed, so older peers read it as zero; do not use the ID again", x.Ext)
		case !sameName(x.Field, now.Field):
			c.breaks(path+now.Path, "extension ID %d belonged to %s; choose an unused ID, or add was=%s if the field was only renamed", x.Ext, path+x.Path, x.lastName())
		case fieldsStayed && c.placements.of(old.Before, x.Ext) != c.placements.of(next.Before, x.Ext):
			c.breaks(path+now.Path, "extension %d is no longer on the same structs of the message; give the others a field with an unused ID", x.Ext)
		case x.Required != now.Required && c.snapshot: // which leaves out an optional one that is all zeros
			c.breaks(path+now.Path, "extension %d of a snapshot changed between required and optional; put it back", x.Ext)
		default:
			c.noteRetired(path+x.Path, x.Field, now.Field)
			c.area(path+now.Path, x.listArea, now.listArea)
			c.constants(path+now.Path, x.Field, now.Field)
		}
	}
	for _, x := range next.Extensions {
		if _, known := old.Find(x.Ext); !known && x.Required {
			c.breaks(path+x.Path, "a new extension is required, and older peers do not send it; add optional to its tag")
		}
	}
}

func (c *comparison) types(path string, old, next *Type) {
	switch {
	case sameShape(old, next):
	case c.widens && sameButForRange(old, next):
		c.note(path, "its type was %v, and is now %v, so a peer skips a message with a value that it cannot hold", old, next)
	case old.Innermost().isInline() && next.Innermost().IsBody():
		c.breaks(path, "its struct is now sent as a body; drop the option body here, or add it to the new field that leads back to this one")
		return
	case old.Innermost().IsBody() && next.Innermost().isInline():
		c.breaks(path, "its struct was sent as a body; add the option body to its tag")
		return
	default:
		c.breaks(path, "its type was %v, and is now %v%s; put it back or retire it, and add the new one as an optional extension", old, next, c.whyNotWiden(old, next))
		return
	}
	for old.Elem != nil {
		if old.Kind != KindOptional {
			path += "[]"
		}
		old = old.Elem
		next = next.Elem
	}
	switch {
	case old.IsBody():
		c.area(path, old.Struct.Area, next.Struct.Area)
	case old.Kind == KindStruct:
		c.structs(path, old.Struct, next.Struct)
	case old.Kind == KindUnion:
		c.unions(path, old.Union, next.Union)
	}
}

// whyNotWiden explains a breaking change of type that looks like a compatible one.
func (c *comparison) whyNotWiden(old, next *Type) string {
	switch {
	case sameButForRange(old, next) && c.snapshot:
		return ", but a peer cannot skip a snapshot with a value that it cannot hold"
	case sameButForRange(old, next):
		return ", but code generated by gamewire's commit d6cb0cb ends its connection on a value that it cannot hold"
	case old.Encoding == Varint && next.Encoding == Varint && old.Kind.IsSigned() && next.Kind.IsSigned():
		return ", and a negative varint has other bytes in 64 bits"
	case old.Kind.IsInteger() && next.Kind.Width() > old.Kind.Width() && !old.isVarintInteger() && !c.snapshot:
		return ", and only an integer that was released as a varint or a zigzag can be widened"
	}
	return ""
}

func (c *comparison) structs(path string, old, next *Struct) {
	if !c.isNew(old, next) {
		return
	}
	c.successions = append(c.successions, Succession{old, next})
	inPlace := slices.EqualFunc(old.Fields, next.Fields, sameName)
	before := len(c.changes)
	var kept []*Field // of next, in the order of old
	for i, f := range old.Fields {
		now := next.fieldLike(f)
		if inPlace {
			now = next.Fields[i]
		}
		if now == nil && i < len(next.Fields) && old.fieldLike(next.Fields[i]) == nil && sameShape(f.Type, next.Fields[i].Type) {
			// A new name in the same place is one change, and not a removal and an addition.
			now = next.Fields[i]
			c.breaks(path+"."+f.Name, "the field seems renamed to %s; if so tag that was=%s, and otherwise keep it", now.Name, f.lastName())
		}
		if now == nil {
			c.breaks(path+"."+f.Name, "the field was removed or renamed; to retire it, name it _ and tag it was=%s, and to rename it, give its new name that tag", f.lastName())
			continue
		}
		kept = append(kept, now)
		if c.snapshot && f.Key != now.Key {
			c.breaks(path+"."+now.Name, "the key of a snapshot's list changed; put it back")
		}
		c.noteRetired(path+"."+f.Name, f, now)
		c.types(path+"."+now.Name, f.Type, now.Type)
		c.constants(path+"."+now.Name, f, now)
	}
	for _, f := range next.Fields {
		switch {
		case !slices.Contains(kept, f):
			c.breaks(path+"."+f.Name, `the field is new, and older peers would misread what follows; tag it wire:"ext=N,optional"`)
		case f != kept[0]:
			c.breaks(path+"."+f.Name, "the field has moved before %s; put them back in their order", kept[0].Name)
		}
		kept = slices.DeleteFunc(kept, func(other *Field) bool { return other == f })
	}
	if !inPlace && len(c.changes) == before { // as when one field claims the names of two
		c.breaks(path, "its fields changed; put them back")
	}
}

func (c *comparison) noteRetired(path string, old, next *Field) {
	if next.Retired && !old.Retired {
		c.note(path, "the field was retired, so older peers read it as zero")
	}
}

// fieldLike returns the fixed field of s that shares a name with f, or nil.
func (s *Struct) fieldLike(f *Field) *Field {
	return find(s.Fields, func(other *Field) bool { return sameName(f, other) })
}
