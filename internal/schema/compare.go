package schema

import (
	"fmt"
	"slices"
)

// Compare returns a line for each change from old to next that breaks peers built
// with old. Each names the place, the change and the way to avoid it.
//
// These are compatible: a new message, variant, constant or optional extension, a
// renamed type, and a field that is renamed with was. Any other change is listed,
// even if no byte would be misread yet: an extension that is removed leaves its ID
// free to be used again.
func Compare(old, next *Protocol) []string {
	c := newComparison()
	for _, m := range old.Messages {
		c.message(m, old, next)
	}
	return c.changes
}

type comparison struct {
	changes    []string
	snapshot   bool // the current message is one, so keys matter
	placements placements
	compared   map[comparedPair]bool
}

// comparedPair is two structs, areas, unions or enums.
type comparedPair struct {
	old, next any
	snapshot  bool
}

func newComparison() *comparison {
	return &comparison{placements: placements{}, compared: map[comparedPair]bool{}}
}

// isNew reports whether a pair has yet to be compared. A type that many messages
// share is reported once, at the first path that reaches it.
func (c *comparison) isNew(old, next any) bool {
	pair := comparedPair{old, next, c.snapshot}
	defer func() { c.compared[pair] = true }()
	return !c.compared[pair]
}

func (c *comparison) breaks(path, format string, args ...any) {
	if change := path + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.changes, change) {
		c.changes = append(c.changes, change)
	}
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func (c *comparison) message(m *Message, old, next *Protocol) {
	named := func(p *Protocol, name string) *Message {
		return find(p.Messages, func(other *Message) bool { return other.Name == name })
	}
	c.snapshot = m.Role == RoleSnapshot
	now := named(next, m.Name)
	switch {
	case m.Role == RoleReply: // it is compared with its call
	case m.Role == RoleContent && now != nil:
		c.area(m.Name, m.Struct.Area, now.Struct.Area)
	case m.Role == RoleContent:
		// With no route to go by, a new message that is like it counts as its new name.
		if !slices.ContainsFunc(next.Messages, func(other *Message) bool {
			trial := newComparison()
			if named(old, other.Name) == nil {
				trial.area(m.Name, m.Struct.Area, other.Struct.Area)
				return len(trial.changes) == 0
			}
			return false
		}) {
			c.breaks(m.Name, "the message was removed, or renamed and changed; keep it")
		}
	case now != nil && now.Routed() && (now.Class != m.Class || now.Flag != m.Flag):
		c.breaks(m.Name, "its Class and Flag were %d %d, and are now %d %d; put them back", m.Class, m.Flag, now.Class, now.Flag)
	default:
		c.routed(m, find(next.Messages, func(other *Message) bool { return other.Routed() && other.Class == m.Class && other.Flag == m.Flag }))
	}
}

func (c *comparison) routed(old, next *Message) {
	if next == nil {
		c.breaks(old.Name, "the message was removed; keep it, so that Class %d and Flag %d are not used again", old.Class, old.Flag)
		return
	}
	if old.Role != next.Role {
		c.breaks(next.Name, "it was a %s, and is now a %s; add a new one under another Flag", old.Role, next.Role)
		return
	}
	c.area(next.Name, old.Struct.Area, next.Struct.Area)
	if old.Reply != nil {
		c.area(next.Reply.Name, old.Reply.Struct.Area, next.Reply.Struct.Area)
	}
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
		case !ok:
			c.breaks(path+x.Path, "extension %d was removed or given another ID; keep it, so that the ID is not used again", x.Ext)
		case !x.sameName(now.Field):
			c.breaks(path+now.Path, "extension ID %d belonged to %s; choose an unused ID, or add was=%s if the field was only renamed", x.Ext, path+x.Path, x.Name)
		case fieldsStayed && c.placements.of(old.Before, x.Ext) != c.placements.of(next.Before, x.Ext):
			c.breaks(path+now.Path, "extension %d is no longer on the same structs of the message; give the others a field with an unused ID", x.Ext)
		case x.Required != now.Required && x.Type.Kind == now.Type.Kind:
			c.breaks(path+now.Path, "extension %d changed between required and optional; put it back", x.Ext)
		default:
			c.area(path+now.Path, x.listArea, now.listArea)
		}
	}
	for _, x := range next.Extensions {
		if _, known := old.Find(x.Ext); !known && x.Required {
			c.breaks(path+x.Path, "a new extension is required, and older peers do not send it; add optional to its tag")
		}
	}
}

func (f *Field) sameName(other *Field) bool {
	return slices.ContainsFunc(f.names(), func(name string) bool { return slices.Contains(other.names(), name) })
}

func (c *comparison) types(path string, old, next *Type) {
	if !sameShape(old, next) {
		c.breaks(path, "its type was %v, and is now %v; put it back, and add the new one as an optional extension", old, next)
		return
	}
	for ; old.Elem != nil; old, next = old.Elem, next.Elem {
		if old.Kind != KindOptional {
			path += "[]"
		}
		if old.Key != nil {
			c.enums(path, old.Key.Enum, next.Key.Enum)
		}
	}
	switch old.Kind {
	case KindStruct:
		c.structs(path, old.Struct, next.Struct)
	case KindUnion:
		c.unions(path, old.Union, next.Union)
	default:
		c.enums(path, old.Enum, next.Enum)
	}
}

// sameShape compares two types, up to the named types in them.
func sameShape(old, next *Type) bool {
	if old == nil || next == nil {
		return old == next
	}
	return old.Kind == next.Kind && old.options() == next.options() && sameShape(old.Key, next.Key) && sameShape(old.Elem, next.Elem)
}

func (c *comparison) structs(path string, old, next *Struct) {
	if !c.isNew(old, next) {
		return
	}
	inPlace := slices.EqualFunc(old.Fields, next.Fields, (*Field).sameName)
	before := len(c.changes)
	var kept []*Field // of next, in the order of old
	for i, f := range old.Fields {
		now := find(next.Fields, f.sameName)
		if inPlace {
			now = next.Fields[i]
		}
		if now == nil && i < len(next.Fields) && find(old.Fields, next.Fields[i].sameName) == nil && sameShape(f.Type, next.Fields[i].Type) {
			// A new name in the same place is one change, and not a removal and an addition.
			now = next.Fields[i]
			c.breaks(path+"."+f.Name, "the field seems renamed to %s; if so tag that was=%s, and otherwise keep it", now.Name, f.Name)
		}
		if now == nil {
			c.breaks(path+"."+f.Name, "the field was removed or renamed; keep it, or tag its new name was=%s", f.Name)
			continue
		}
		if kept = append(kept, now); c.snapshot && f.Key != now.Key {
			c.breaks(path+"."+now.Name, "the key of a snapshot's list changed; put it back")
		}
		c.types(path+"."+now.Name, f.Type, now.Type)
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

func (c *comparison) unions(path string, old, next *Union) {
	if !c.isNew(old, next) {
		return
	}
	for _, v := range old.Variants {
		byName := find(next.Variants, func(other *Variant) bool { return other.Name == v.Name })
		switch now := find(next.Variants, func(other *Variant) bool { return other.Number == v.Number }); {
		case byName != nil && byName != now:
			c.breaks(path+"."+v.Name, "the variant was number %d, and is now %d; put it back", v.Number, byName.Number)
		case now == nil:
			c.breaks(path+"."+v.Name, "the variant was removed; keep it, so that number %d is not used again", v.Number)
		default:
			c.area(path+"."+now.Name, v.Struct.Area, now.Struct.Area)
		}
	}
}

// enums compares the constants of two integers, either of which may have none.
func (c *comparison) enums(path string, old, next *Enum) {
	if old == nil || !c.isNew(old, next) {
		return
	}
	values := map[string]string{}
	if next != nil {
		for _, constant := range next.Constants {
			values[constant.Name] = constant.Value
		}
	}
	for _, constant := range old.Constants {
		switch now, ok := values[constant.Name]; {
		case !ok:
			c.breaks(path, "the constant %s was removed or renamed; keep it, so that %s does not take on another meaning", constant.Name, constant.Value)
		case now != constant.Value:
			c.breaks(path, "the constant %s was %s, and is now %s; put it back, and add new constants at the end", constant.Name, constant.Value, now)
		}
	}
}
