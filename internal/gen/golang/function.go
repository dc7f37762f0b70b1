package golang

import (
	"fmt"
	"strconv"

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

// hasFunctions reports whether t is a struct that gets functions of its own, in place of
// code at each use. That needs a type name that this package can refer to.
func hasFunctions(t *schema.Type) bool {
	return t.Kind == schema.KindStruct && !t.IsBody() && !t.Flat && t.Struct.Go.Code != ""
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
