package evolution

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A protocol is the source of one version. A declaration refers to others by their index.
// Mostly those are earlier ones, so that recursion comes only where it is meant to.
type protocol struct {
	declarations []declaration
	messages     []route
	serial       int // makes each field's and constant's name unique
	lastID       int // of an extension
	lastFlag     int
	// rigid is how many declarations may be in snapshots. They are never widened, and refer to no others.
	rigid int
}

// A route makes a struct a message, or a call if it has a reply.
type route struct{ flag, content, reply int }

const noReply = -1

type sort int

const (
	structSort sort = iota
	unionSort
	enumSort
)

type declaration struct {
	sort sort
	name string
	was  []string
	// meaning tells what the author means by the type, which no rename changes.
	meaning   string
	fields    []field
	variants  []variant
	base      string // of an enum
	constants []constant
	// former has the contents of a union's removed variants, or the values of an enum's removed constants.
	former []int
}

type variant struct{ number, content int }

type constant struct {
	name    string
	was     []string
	meaning string // as of a declaration
	value   int
}

type field struct {
	name, was     string
	typ           expression
	option        string
	id            int // of an extension, or 0
	optional      bool
	body, retired bool
}

// An expression is a type. Its word is a built-in or time type, or "[]", "[2]", "*" or
// "map" before an element. It is empty for a declared type.
type expression struct {
	word      string
	declared  int
	key, elem *expression
}

// clone returns a copy that can be edited. Expressions are replaced, never changed.
func (p *protocol) clone() *protocol {
	c := *p
	c.declarations, c.messages = slices.Clone(p.declarations), slices.Clone(p.messages)
	for i := range c.declarations {
		d := &c.declarations[i]
		d.fields, d.variants, d.constants = slices.Clone(d.fields), slices.Clone(d.variants), slices.Clone(d.constants)
	}
	return &c
}

func (f field) tag() string {
	options := []string{f.option}
	if f.id > 0 {
		options = append(options, "ext="+strconv.Itoa(f.id))
	}
	if f.optional && f.typ.word != "*" {
		options = append(options, "optional")
	}
	if f.body {
		options = append(options, "body")
	}
	if f.retired {
		options = append(options, "was="+f.name)
	}
	if f.was != "" {
		options = append(options, "was="+f.was)
	}
	return strings.Trim(strings.Join(options, ","), ",")
}

func (f field) goName() string {
	if f.retired {
		return "_"
	}
	return f.name
}

// innermost returns what e holds in the end, and whether a slice, a map or a pointer lies on the way.
func (e expression) innermost() (inner expression, indirect bool) {
	for ; e.elem != nil; e = *e.elem {
		indirect = indirect || e.word != "[2]"
	}
	return e, indirect
}

func (p *protocol) spell(e expression) string {
	switch {
	case e.key != nil:
		return "map[" + p.spell(*e.key) + "]" + p.spell(*e.elem)
	case e.elem != nil:
		return e.word + p.spell(*e.elem)
	case e.word == "":
		return p.declarations[e.declared].name
	}
	return e.word
}

func wasDirective(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "//wire:was " + strings.Join(names, " ") + "\n"
}

// source returns the Go file that declares p.
func (p *protocol) source() string {
	var b strings.Builder
	for i, d := range p.declarations {
		for _, m := range p.messages {
			if m.content == i && m.reply == noReply {
				fmt.Fprintf(&b, "//wire:message 1 %d\n", m.flag)
			} else if m.content == i {
				fmt.Fprintf(&b, "//wire:call 1 %d %s\n", m.flag, p.declarations[m.reply].name)
			}
		}
		b.WriteString(wasDirective(d.was))
		switch d.sort {
		case structSort:
			fmt.Fprintf(&b, "type %s struct {\n", d.name)
			for _, f := range d.fields {
				fmt.Fprintf(&b, "\t%s %s", f.goName(), p.spell(f.typ))
				if f.tag() != "" {
					fmt.Fprintf(&b, " `wire:%q`", f.tag())
				}
				b.WriteString("\n")
			}
			b.WriteString("}\n")
		case unionSort:
			b.WriteString("//wire:union")
			for _, v := range d.variants {
				fmt.Fprintf(&b, " %d=%s", v.number, p.declarations[v.content].name)
			}
			fmt.Fprintf(&b, "\ntype %s interface{ is%[1]s() }\n", d.name)
			for _, v := range d.variants {
				fmt.Fprintf(&b, "func (%s) is%s() {}\n", p.declarations[v.content].name, d.name)
			}
		case enumSort:
			fmt.Fprintf(&b, "type %s %s\n", d.name, d.base)
			for _, c := range d.constants {
				fmt.Fprintf(&b, "%sconst %s %s = %d\n", wasDirective(c.was), c.name, d.name, c.value)
			}
		}
		b.WriteString("\n")
	}
	if strings.Contains(b.String(), "time.") {
		return "package protocol\n\nimport \"time\"\n\n" + b.String()
	}
	return "package protocol\n\n" + b.String()
}

// contents returns the index of each message's struct, each followed by its reply's.
func (p *protocol) contents() (all []int) {
	for _, m := range p.messages {
		if all = append(all, m.content); m.reply != noReply {
			all = append(all, m.reply)
		}
	}
	return all
}

// isNumbered reports whether a declaration is a message, a reply or a variant.
func (p *protocol) isNumbered(index int) bool {
	return slices.Contains(p.contents(), index) || slices.ContainsFunc(p.declarations, func(d declaration) bool {
		return slices.ContainsFunc(d.variants, func(v variant) bool { return v.content == index })
	})
}

// used reports, for each declaration, whether some message needs it.
func (p *protocol) used() []bool {
	used := make([]bool, len(p.declarations))
	var use func(*expression)
	use = func(e *expression) {
		switch {
		case e == nil:
		case e.word != "":
			use(e.key)
			use(e.elem)
		case !used[e.declared]:
			used[e.declared] = true
			for _, f := range p.declarations[e.declared].fields {
				use(&f.typ)
			}
			for _, v := range p.declarations[e.declared].variants {
				use(&expression{declared: v.content})
			}
		}
	}
	for _, i := range p.contents() {
		use(&expression{declared: i})
	}
	return used
}
