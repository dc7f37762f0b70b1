package schema

import (
	"fmt"
	"slices"
)

// This file has the part of [Compare] that holds numbers to their names: routes,
// variants' numbers and constants.

// messages compares each message of old with what has taken its place in next.
func (c *comparison) messages(old, next *Protocol) {
	routed := slices.DeleteFunc(slices.Clone(next.Messages), func(m *Message) bool { return !m.Routed() })
	routedByName := byName(routed)
	for _, m := range old.Messages {
		c.snapshot = m.Role == RoleSnapshot
		c.widens = m.Role == RoleContent || old.Widens && next.Widens && !c.snapshot
		switch {
		case m.Role == RoleReply: // it is compared with its call
		case m.Role == RoleContent:
			c.content(m, old, next)
		case !c.routeMoved(m, routedByName):
			c.routed(m, find(routed, m.sameRoute))
		}
	}
}

func (m *Message) sameRoute(other *Message) bool {
	return m.Class == other.Class && m.Flag == other.Flag
}

// content compares a struct that -type lists. It has no number that another could
// take over, so a new message that is like it counts as its new name, even without was.
func (c *comparison) content(m *Message, old, next *Protocol) {
	named := func(p *Protocol, name string) *Message {
		return find(p.Messages, func(other *Message) bool { return other.Name == name })
	}
	now := named(next, m.Name)
	if now == nil {
		now = find(next.Messages, func(other *Message) bool { return sameName(m, other) })
	}
	isNew := func(other *Message) bool { return named(old, other.Name) == nil }
	if now == nil {
		now = find(next.Messages, func(other *Message) bool { return isNew(other) && isLike(m, other) })
	}
	switch {
	case now != nil:
		c.area(now.Name, m.Struct.Area, now.Struct.Area)
	case slices.ContainsFunc(next.Messages, func(other *Message) bool { return isNew(other) && other.Role == RoleContent }):
		c.breaks(m.Name, "the message was removed, or renamed and changed; keep it")
	default:
		c.note(m.Name, "the message was removed, so nothing reads what was stored as one")
	}
}

// isLike reports whether next's content is compatible with old's.
func isLike(old, next *Message) bool {
	trial := newComparison()
	trial.area(old.Name, old.Struct.Area, next.Struct.Area)
	return len(trial.changes) == 0
}

// routeMoved lists a name of old's that now has another route, and reports whether one has.
func (c *comparison) routeMoved(old *Message, next map[string]*Message) bool {
	for _, name := range old.Names() {
		now := next[name]
		if now == nil || now.sameRoute(old) {
			continue
		}
		if name == old.Name {
			c.breaks(now.Name, "its Class and Flag were %d %d, and are now %d %d; put them back", old.Class, old.Flag, now.Class, now.Flag)
		} else {
			c.breaks(name, "%s, with Class %d and Flag %d, had this name before; choose another, or put the Class and Flag back", old.Name, old.Class, old.Flag)
		}
		return true
	}
	return false
}

// routed compares two messages with one route.
func (c *comparison) routed(old, next *Message) {
	switch {
	case next == nil:
		c.note(old.Name, "the %s was removed, so older peers get no more of it and theirs go unhandled; do not use Class %d and Flag %d again", old.Role, old.Class, old.Flag)
	case !sameName(old, next):
		c.breaks(next.Name, "Class %d and Flag %d belonged to %s; choose an unused Flag, or %s", old.Class, old.Flag, old.Name, adviseWas(old.Name, next.Name))
	case old.Role != next.Role:
		c.breaks(next.Name, "it was a %s, and is now a %s; add a new one under another Flag", old.Role, next.Role)
	default:
		c.area(next.Name, old.Struct.Area, next.Struct.Area)
		if old.Reply != nil {
			c.replies(next.Name, old.Reply, next.Reply)
		}
	}
}

func (c *comparison) replies(call string, old, next *Message) {
	if !sameName(old, next) {
		c.breaks(call, "its reply was %s, and is now %s; put it back, or %s", old.Name, next.Name, adviseWas(old.Name, next.Name))
		return
	}
	c.area(next.Name, old.Struct.Area, next.Struct.Area)
}

func adviseWas(old, next string) string {
	return fmt.Sprintf("put //wire:was %s above %s if it was only renamed", old, next)
}

func (c *comparison) unions(path string, old, next *Union) {
	if !c.isNew(old, next) {
		return
	}
	oldByName, nextByName := byName(old.Variants), byName(next.Variants)
	for _, v := range old.Variants {
		moved := slices.IndexFunc(v.Names(), func(name string) bool {
			return oldByName[name] == v && nextByName[name] != nil && nextByName[name].Number != v.Number
		})
		now := find(next.Variants, func(other *Variant) bool { return other.Number == v.Number })
		switch {
		case moved >= 0:
			name := v.Names()[moved]
			c.breaks(path+"."+name, "the variant was number %d, and is now %d; put it back", v.Number, nextByName[name].Number)
		case now == nil:
			c.note(path+"."+v.Name, "the variant was removed, so it reads as nil from older peers; do not use number %d again", v.Number)
		case !sameName(v, now):
			c.breaks(path+"."+now.Name, "variant number %d belonged to %s; choose an unused number, or %s", v.Number, v.Name, adviseWas(v.Name, "its type"))
		default:
			c.area(path+"."+now.Name, v.Struct.Area, now.Struct.Area)
		}
	}
}

// constants compares those of the integers in two fields' types.
func (c *comparison) constants(path string, old, next *Field) {
	if !sameButForRange(old.Type, next.Type) {
		return
	}
	before, now := old.Type, next.Type
	for depth := 0; before != nil; depth++ {
		if before.Elem != nil && before.Kind != KindOptional {
			path += "[]"
		}
		c.enums(path, old.enumAt(depth, before), next.enumAt(depth, now))
		before = before.Elem
		now = now.Elem
	}
}

// enums compares the constants of two integers, either of which may have none.
func (c *comparison) enums(path string, old, next *Enum) {
	if old == nil || !c.isNew(old, next) {
		return
	}
	nextByName := byName(next.allConstants())
	for _, constant := range old.allConstants() {
		kept := false
		for _, name := range constant.Names() {
			now, found := nextByName[name]
			kept = kept || found
			if found && now.Value != constant.Value {
				c.breaks(path, "the constant %s was %s, and is now %s; put it back, and add new constants at the end%s",
					name, constant.Value, now.Value, adviseCounter(constant, old, next))
				break
			}
		}
		switch heir := heirOf(constant.Value, old, next); {
		case kept:
		case heir != "":
			c.breaks(path, "the constant %s was removed or renamed, and %s has its value %s; leave a _ in its place, or put //wire:was %[1]s above %[2]s if it was only renamed",
				constant.Name, heir, constant.Value)
		default:
			c.note(path, "the constant %s was removed, and older peers may still send it; do not use the value %s again", constant.Name, constant.Value)
		}
	}
}

// heirOf returns the name of a constant that gives a value another meaning in next, or "".
// A value keeps its meaning as long as it keeps any one of its names.
func heirOf(value string, old, next *Enum) (heir string) {
	before := old.allConstants()
	for _, now := range next.allConstants() {
		if now.Value != value {
			continue
		}
		if slices.ContainsFunc(before, func(c Constant) bool { return c.Value == value && sameName(c, now) }) {
			return ""
		}
		heir = now.Name
	}
	return heir
}

// adviseCounter returns more advice if moved may only count the other constants: it
// was the last unexported one, and a new constant has its value.
func adviseCounter(moved Constant, old, next *Enum) string {
	if len(old.Unexported) == 0 || old.Unexported[len(old.Unexported)-1].Name != moved.Name {
		return ""
	}
	known := byName(old.allConstants())
	for _, now := range next.allConstants() {
		if _, found := known[now.Name]; !found && now.Value == moved.Value {
			return fmt.Sprintf("; if it only counts the others, name it after its type, as in kindCount, and put //wire:was %s above %s", moved.Name, now.Name)
		}
	}
	return ""
}
