package golang

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// function is the state of the function that is being printed.
type function struct {
	*file
	locals map[string]int

	// failure is the statement that returns an error, with %s for the error.
	failure string
	// encoder is the *wire.Encoder in scope, or nil, and decoder the *wire.Decoder.
	encoder, decoder string

	// While measuring, the size so far is the generated variable that size names, plus the
	// constant unadded. Holding constants back lets neighbouring ones become one addition.
	size    string
	unadded int64

	// While reading a list's element, its result of stringGaps and the strings so far.
	gaps        []byte
	stringsRead int
	// blocks is the result of declareBlocks for the loop that is being printed.
	blocks map[*schema.Type]string

	// ownLoops says to print the loop over a list's elements here, in place of a call to a
	// function. A message does so for its own lists, which are often so short that the
	// call would be a large share of the time.
	ownLoops bool
}

func (f *file) function(failure string) *function {
	return &function{file: f, locals: map[string]int{}, failure: failure, encoder: "e", decoder: "d", size: "size"}
}

// local returns a variable's name that this function has not used yet.
func (f *function) local(name string) string {
	f.locals[name]++
	if f.locals[name] == 1 {
		return name
	}
	return name + strconv.Itoa(f.locals[name])
}

// failIf prints a test, which may start with a statement, and the error that follows.
func (f *function) failIf(test, err string) {
	f.line("if %s {\n%s\n}", test, fmt.Sprintf(f.failure, err))
}

// place is one value within a message, as the generated code reaches it.
type place struct {
	*schema.Type
	expr    string   // addressable, such as v.Pos.X or (*p)
	path    string   // from the function's argument, such as .Entities[].Name
	indexes []string // the loop variables that fill in the path
}

// whole returns the place of a function's own struct.
func whole(s *schema.Struct, expr, path string) place { return place{s.Area.Before, expr, path, nil} }

// pointee returns the place that a pointer points to.
func (at place) pointee(pointer string) place {
	return place{at.Elem, "(*" + pointer + ")", at.path, at.indexes}
}

// pointer returns the place's address.
func (at place) pointer() string {
	if inner, ok := at.throughPointer(); ok {
		return inner
	}
	return "&" + at.expr
}

// throughPointer returns p, if the place is exactly (*p).
func (at place) throughPointer() (string, bool) {
	inner, ok := strings.CutPrefix(at.expr, "(*")
	if inner, closed := strings.CutSuffix(inner, ")"); ok && closed {
		return inner, true
	}
	return "", false
}

func (at place) member(field *schema.Field) place {
	base, ok := at.throughPointer()
	if !ok {
		base = at.expr
	}
	return place{field.Type, base + "." + field.Name, at.path + "." + field.Name, at.indexes}
}

// element returns the place, with type t, of element i of the collection at at.
func (at place) element(t *schema.Type, expr, i string) place {
	return place{t, expr, at.path + "[]", append(slices.Clip(at.indexes), i)}
}

// where returns the arguments that name the place in an error.
func (at place) where() string {
	return strings.Join(append([]string{strconv.Quote(at.path)}, at.indexes...), ", ")
}

// slice returns a list or an array as a slice.
func (at place) slice() string {
	if at.Kind == schema.KindArray {
		return at.expr + "[:]"
	}
	return at.expr
}

// text returns a string's place as a plain string.
func (at place) text() string {
	if at.Go.Named {
		return "string(" + at.expr + ")"
	}
	return at.expr
}

// hasFunctions reports whether t is a struct that gets functions of its own, in place of
// code at each use. That needs a type name that this package can refer to.
func hasFunctions(t *schema.Type) bool {
	return t.Kind == schema.KindStruct && !t.Flat && t.Struct.Go.Code != ""
}

// loop prints a loop over the elements of a list or an array.
func (f *function) loop(at place, body func(elem place)) {
	i := f.local("i")
	f.line("for %s := range %s {", i, at.expr)
	elem := at.element(at.Elem, at.expr+"["+i+"]", i)
	if elem.Kind == schema.KindStruct {
		x := f.local("x")
		f.line("%s := &%s", x, elem.expr)
		elem.expr = "(*" + x + ")"
	}
	body(elem)
	f.line("}")
}

// structFunction returns the name of the function that handles one named struct, or a
// slice of them if t is a list or an array. The first time, it calls print to print it.
// print gets the name, the parameter's declaration, and each, which prints a body for the
// one struct or in a loop over the slice.
func (f *file) structFunction(verb string, t *schema.Type, print func(name, param string, each func(*function, func(place)))) string {
	if t.Kind == schema.KindStruct {
		return f.helper(verb, t.Struct.ID, func(name string) {
			print(name, "v *"+f.code(t.Struct.Go.Code), func(_ *function, body func(place)) { body(place{t, "(*v)", "", nil}) })
		})
	}
	return f.helper(verb+"Each", t.Elem.Struct.ID, func(name string) {
		print(name, "all []"+f.code(t.Elem.Struct.Go.Code), func(fn *function, body func(place)) { fn.loop(place{t, "all", "", nil}, body) })
	})
}

// argument returns what the function from structFunction is given for a place.
func (at place) argument() string {
	if at.Kind == schema.KindStruct {
		return at.pointer()
	}
	return at.slice()
}

// form returns the wire.Form of t's count.
func (f *file) form(t *schema.Type) string { return f.formOf(t.CountOp()) }

func (f *file) formOf(op schema.Op) string {
	return f.expr("$wire.%s", map[schema.Op]string{
		schema.OpCount: "Uvarint", schema.OpCount8: "Len8", schema.OpCount16: "Len16", schema.OpCount16BE: "Len16BE",
		schema.OpCount32: "Len32", schema.OpCount32BE: "Len32BE",
	}[op])
}

// limit returns the most bytes or elements of t.
func (f *file) limit(t *schema.Type) string {
	if t.Limit() > schema.MaxContent {
		return f.expr("$wire.NoLimit")
	}
	return strconv.FormatInt(t.Limit(), 10)
}

func step(t *schema.Type) string { return strconv.FormatFloat(t.Step, 'g', -1, 64) }
