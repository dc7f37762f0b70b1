package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/message"
)

// A place is one value within a message, as the generated Go reaches it.
type place struct {
	*layout
	expr    string   // such as e.Name
	path    string   // such as Snapshot.Entities[].Name
	indexes []string // the loop variables that fill in the path
	inSlice bool
}

func root(m *layout) place { return place{layout: m, expr: "v", path: m.name} }

func (at place) member(f field) place {
	return place{f.layout, at.expr + "." + f.name, at.path + "." + f.name, at.indexes, at.inSlice}
}

// isListedString reports whether the place suits package wire's fast paths for
// the many short strings of a list.
func (at place) isListedString() bool {
	return at.inSlice && at.shape == text && at.prefix == 0 && !at.named
}

// where returns the arguments that name the place in an error.
func (at place) where() string {
	return strings.Join(append([]string{strconv.Quote(at.path)}, at.indexes...), ", ")
}

// pointer returns the place's address.
func (at place) pointer() string {
	if p, ok := strings.CutPrefix(at.expr, "*"); ok {
		return p
	}
	return "&" + at.expr
}

// leaves returns the values at a place, with structs written out in full. What
// takes no bytes is left out.
func (at place) leaves() []place {
	if at.minSize == 0 {
		return nil
	}
	if at.shape != record {
		return []place{at}
	}
	var all []place
	for _, f := range at.fields {
		all = append(all, at.member(f).leaves()...)
	}
	return all
}

// A run is neighbouring plain values, which share one bounds check.
type run []place

func (r run) size() (n int64) {
	for _, leaf := range r {
		n += leaf.minSize
	}
	return n
}

// walk calls plain for each run at a place, and other for each value between them.
func (at place) walk(plain func(run), other func(place)) {
	for leaves := at.leaves(); len(leaves) > 0; {
		n := 0
		for n < len(leaves) && leaves[n].plain {
			n++
		}
		if n > 0 {
			plain(leaves[:n])
		} else {
			other(leaves[0])
		}
		leaves = leaves[max(n, 1):]
	}
}

// loop writes a loop over the elements at a place.
func (p *printer) loop(at place, body func(elem place)) {
	depth := len(at.indexes)
	i, e := "i", "e"
	if depth > 0 {
		i, e = fmt.Sprint("i", depth+1), fmt.Sprint("e", depth+1)
	}
	p.line("for %s := range %s {", i, at.expr)
	elem := place{at.elem, at.expr + "[" + i + "]", at.path + "[]", append(at.indexes[:depth:depth], i), at.inSlice || at.shape == list}
	if elem.shape == record {
		p.line("%s := &%s", e, elem.expr)
		elem.expr = e
	}
	body(elem)
	p.line("}")
}

// A direction returns the line that moves a scalar or a byte array to or from b[offset:].
type direction func(at place, offset string) string

// maxUnrolled is the longest array of numbers that gets no loop.
const maxUnrolled = 4

// move writes the lines that move a run to or from b, from the sum of base and offset.
func (p *printer) move(r run, dir direction, base string, offset int64) {
	for _, leaf := range r {
		switch {
		case leaf.shape != fixedList:
			p.line("%s", dir(leaf, fmt.Sprint(base, offset)))
		case leaf.elem.shape == scalar && leaf.length <= maxUnrolled:
			for i := range leaf.length {
				elem := place{layout: leaf.elem, expr: fmt.Sprintf("%s[%d]", leaf.expr, i)}
				p.move(run{elem}, dir, base, offset+i*elem.minSize)
			}
		default:
			p.loop(leaf, func(elem place) {
				step := fmt.Sprintf("%d*%s+", elem.minSize, elem.indexes[len(elem.indexes)-1])
				p.move(elem.leaves(), dir, base+step, offset)
			})
		}
		offset += leaf.minSize
	}
}

// scalarName returns what follows Get or Put in the name of l's function.
func scalarName(l *layout) string {
	switch l.kind {
	case message.KindBool, message.KindFloat32, message.KindFloat64:
		return kindName(l.kind)
	}
	return fmt.Sprint(8 * l.minSize)
}
