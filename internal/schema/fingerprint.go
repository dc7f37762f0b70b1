package schema

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/fingerprint"
)

// Fingerprint returns the outline of p's routed messages that peers compare when
// they connect. It has all that decides how bytes are understood.
//
// Shipped clients hold their fingerprints for good, so the descriptions and keys in
// this file must never change. A new check is an optional link under a new key, which
// is passed over when the other side lacks it.
func (p *Protocol) Fingerprint() string { return p.fingerprint(true) }

// LegacyFingerprint returns the fingerprint that commit d6cb0cb gave p, which its
// clients and recordings still carry. It lacks the links that hold a number to its
// names, and knows neither earlier names of constants nor [Enum.Unexported].
func (p *Protocol) LegacyFingerprint() string { return p.fingerprint(false) }

func (p *Protocol) fingerprint(withNames bool) string {
	f := &fingerprinter{
		withNames: withNames, widens: withNames && p.Widens, placements: placements{}, enums: map[*Enum]int{},
		structs: map[inMessage[*Struct]]int{}, areas: map[inMessage[*Area]]int{}, unions: map[inMessage[*Union]]int{},
	}
	var links []fingerprint.Link
	for _, m := range p.Messages {
		if !m.Routed() {
			continue
		}
		f.snapshot = m.Role == RoleSnapshot
		contents := []fingerprint.Link{{Key: 0, Part: f.area(m.Struct.Area)}}
		if m.Reply != nil {
			contents = append(contents, fingerprint.Link{Key: 1, Part: f.area(m.Reply.Struct.Area)})
		}
		if m.Reply != nil && withNames {
			contents = append(contents, fingerprint.Link{Key: fingerprint.ReplyNamesKey, Part: f.add(nil, m.Reply.Names()...)})
		}
		links = append(links, f.numbered(m.Names(), fingerprint.RouteKey(m.Class, m.Flag), f.add(contents, string(m.Role)))...)
	}
	f.add(links, "protocol")
	return f.String()
}

type fingerprinter struct {
	fingerprint.Builder
	withNames  bool // false for LegacyFingerprint
	widens     bool
	placements placements
	snapshot   bool // the current message is one, so keys matter

	structs map[inMessage[*Struct]]int
	areas   map[inMessage[*Area]]int
	unions  map[inMessage[*Union]]int
	enums   map[*Enum]int
}

// inMessage is a node, and whether it is being used in a snapshot.
type inMessage[T comparable] struct {
	node     T
	snapshot bool
}

// memoize returns known[key], after computing it if need be. Types form a graph in
// which one struct may be reached in very many ways.
func memoize[K comparable, V any](known map[K]V, key K, compute func() V) V {
	value, ok := known[key]
	if !ok {
		value = compute()
		known[key] = value
	}
	return value
}

func (f *fingerprinter) add(links []fingerprint.Link, descriptions ...string) int {
	return f.Add(newPart(links, descriptions...))
}

func newPart(links []fingerprint.Link, descriptions ...string) fingerprint.Part {
	part := fingerprint.Part{Links: links}
	for _, text := range descriptions {
		part.Tags = append(part.Tags, fingerprint.Hash(text))
	}
	return part
}

// numbered links to a message or a variant by its number. Two types may have like
// fields, so it also holds the number and the names to each other: both sides must give
// a name the same number, and know a number by some name that they share.
func (f *fingerprinter) numbered(names []string, number uint64, part int) []fingerprint.Link {
	numberPart := f.add(nil, fmt.Sprint(number))
	links := []fingerprint.Link{{Key: number, Part: part}, {Key: fingerprint.NameKey(names[0]), Part: numberPart}}
	if !f.withNames {
		return links
	}
	for _, name := range names {
		links = append(links, fingerprint.Link{Key: fingerprint.AnyNameKey(name), Part: numberPart})
	}
	return append(links, fingerprint.Link{Key: fingerprint.NamesOfKey(number), Part: f.add(nil, names...)})
}

// area returns the part of a content: its extensions under their IDs, and what
// comes before them under 256.
func (f *fingerprinter) area(a *Area) int {
	key := inMessage[*Area]{a, f.snapshot}
	if part, known := f.areas[key]; known {
		if part == unfinished { // the content contains itself
			f.areas[key] = f.Reserve()
		}
		return f.areas[key]
	}
	f.areas[key] = unfinished
	part := newPart(f.areaLinks(a), "content")
	if reserved := f.areas[key]; reserved != unfinished {
		f.Fill(reserved, part)
	} else {
		f.areas[key] = f.Add(part)
	}
	return f.areas[key]
}

// unfinished stands for the part of a content whose links are still being found.
const unfinished = -1

func (f *fingerprinter) areaLinks(a *Area) (links []fingerprint.Link) {
	if a.Before.isInline() {
		links = append(links, fingerprint.Link{Key: 256, Part: f.structure(a.Before.Struct)})
	}
	for _, x := range a.Extensions {
		own := []fingerprint.Link{{Key: 2, Part: f.area(x.listArea)}}
		if f.snapshot && f.widens {
			own = append(own, fingerprint.Link{Key: fingerprint.RequiredKey, Part: f.add(nil, fmt.Sprint(x.Required))})
		}
		part := f.field(x.Field, fmt.Sprint(" at ", f.placements.of(a.Before, x.Ext)), own...)
		links = append(links, fingerprint.Link{Key: uint64(x.Ext), Required: x.Required, Part: part})
	}
	return links
}

func (f *fingerprinter) structure(s *Struct) int {
	return memoize(f.structs, inMessage[*Struct]{s, f.snapshot}, func() int {
		var links []fingerprint.Link
		for i, field := range s.Fields {
			role := ""
			if field.Key && f.snapshot {
				role = " key"
			}
			links = append(links, fingerprint.Link{Key: uint64(i), Required: true, Part: f.field(field, role)})
		}
		return f.add(links, "struct")
	})
}

// field returns a part with a tag for each name that the field has had, and a second
// that every width of it shares, if it may be widened. It links to the named type
// that the field's type ends in, and to the enums of map keys.
func (f *fingerprinter) field(field *Field, suffix string, links ...fingerprint.Link) int {
	t := field.Type
	depth := 0
	for {
		if t.Key != nil {
			links = append(links, f.linkToEnum(3+uint64(depth), field.enumAt(depth, t))...)
		}
		if t.Elem == nil {
			break
		}
		t = t.Elem
		depth++
	}
	switch {
	case t.IsBody():
		links = append(links, fingerprint.Link{Key: 0, Part: f.area(t.Struct.Area)})
	case t.Struct != nil:
		links = append(links, fingerprint.Link{Key: 0, Part: f.structure(t.Struct)})
	case t.Union != nil:
		links = append(links, fingerprint.Link{Key: 0, Part: f.union(t.Union)})
	default:
		links = append(links, f.linkToEnum(1, field.enumAt(depth, t))...)
	}
	if field.Retired {
		links = append(links, fingerprint.Link{Key: fingerprint.RetiredKey, Part: f.add(nil, "retired")})
	}
	var descriptions []string
	for _, name := range field.Names() {
		descriptions = append(descriptions, name+field.Type.spell((*Type).exactShape)+suffix)
		if f.widens && !f.snapshot && field.Type.canWiden() {
			descriptions = append(descriptions, name+" loosely"+field.Type.spell((*Type).looseShape)+suffix)
		}
	}
	return f.add(links, descriptions...)
}

func (f *fingerprinter) union(u *Union) int {
	return memoize(f.unions, inMessage[*Union]{u, f.snapshot}, func() int {
		var links []fingerprint.Link
		for _, v := range u.Variants {
			links = append(links, f.numbered(v.Names(), uint64(v.Number), f.area(v.Struct.Area))...)
		}
		return f.add(links, "union")
	})
}

// linkToEnum returns a link to e, or none if e is nil or has nothing to check.
func (f *fingerprinter) linkToEnum(key uint64, e *Enum) []fingerprint.Link {
	if e == nil || len(e.Constants) == 0 && !f.withNames {
		return nil
	}
	return []fingerprint.Link{{Key: key, Part: f.enum(e)}}
}

// enum links each name that clients get to its value, and each such value to its names.
// That is all that the clients of commit d6cb0cb have. Later ones also have a part that
// does the same for every constant, under each of its names.
func (f *fingerprinter) enum(e *Enum) int {
	return memoize(f.enums, e, func() int {
		names := f.namesByValue(e)
		var links []fingerprint.Link
		for _, c := range e.Constants {
			links = append(links, f.constant(c.Value, []string{c.Name}, names[c.Value])...)
		}
		if f.withNames {
			var all []fingerprint.Link
			for _, c := range e.allConstants() {
				all = append(all, f.constant(c.Value, c.Names(), names[c.Value])...)
			}
			links = append(links, fingerprint.Link{Key: fingerprint.ConstantsKey, Part: f.add(all, "constants")})
		}
		return f.add(links, "enum")
	})
}

// namesByValue returns the names by which the other side may know each value.
func (f *fingerprinter) namesByValue(e *Enum) map[string][]string {
	names := map[string][]string{}
	if !f.withNames {
		for _, c := range e.Constants {
			names[c.Value] = append(names[c.Value], c.Name)
		}
		return names
	}
	for _, c := range e.allConstants() {
		names[c.Value] = append(names[c.Value], c.Names()...)
	}
	return names
}

// constant links each of a constant's names to its value, and the value to all of its names.
func (f *fingerprinter) constant(value string, names, namesOfValue []string) (links []fingerprint.Link) {
	for _, name := range names {
		links = append(links, fingerprint.Link{Key: fingerprint.NameKey(name), Part: f.add(nil, value)})
	}
	return append(links, fingerprint.Link{Key: fingerprint.NameKey(value), Part: f.add(nil, namesOfValue...)})
}

// placements tells which instances an extension's list has values for. Two
// versions that disagree on that would give the values to the wrong structs.
type placements map[placement]uint32

type placement struct {
	in *Struct
	id uint8
}

// of returns a hash of where in t the structs with that extension lie, or 0 if
// there is none.
func (p placements) of(t *Type, id uint8) uint32 {
	switch {
	case !t.Grown:
		return 0
	case t.Kind != KindStruct:
		return p.of(t.Elem, id)
	}
	return memoize(p, placement{t.Struct, id}, func() uint32 {
		var places string
		for i, f := range t.Struct.Fields {
			if inner := p.of(f.Type, id); inner != 0 {
				places += fmt.Sprintf("%d:%d ", i, inner)
			}
		}
		for _, f := range t.Struct.Extensions {
			if f.Ext == id {
				places += "here"
			}
		}
		if places == "" {
			return 0
		}
		return fingerprint.Hash(places) | 1
	})
}
