package evolution

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
)

var leaves = map[string]reflect.Type{
	"bool": reflect.TypeFor[bool](), "int": reflect.TypeFor[int](), "uint": reflect.TypeFor[uint](),
	"int8": reflect.TypeFor[int8](), "uint16": reflect.TypeFor[uint16](), "int32": reflect.TypeFor[int32](),
	"int64": reflect.TypeFor[int64](), "uint64": reflect.TypeFor[uint64](),
	"float32": reflect.TypeFor[float32](), "float64": reflect.TypeFor[float64](),
	"string": reflect.TypeFor[string](), "[]byte": reflect.TypeFor[[]byte](), "[3]byte": reflect.TypeFor[[3]byte](),
	"time.Time": reflect.TypeFor[time.Time](), "time.Duration": reflect.TypeFor[time.Duration](),
	"[]struct{}": reflect.TypeFor[[]struct{}](),
}

// An author writes and edits a random protocol.
type author struct {
	model.Drawer
	*protocol
	// times allows package time, which costs the loader a run of the go command.
	times bool
}

// drawProtocol returns a protocol whose last few structs are its messages.
func drawProtocol(d model.Drawer, types, messages int, times bool) author {
	a := author{d, new(protocol), times}
	a.addStruct()
	for range types {
		model.OneOf(d, a.addStruct, a.addStruct, a.addUnion, a.addEnum, a.addCycle)()
	}
	for range messages {
		a.addMessage()
	}
	return a
}

func (a author) newName(prefix string) string {
	a.serial++
	// C#'s runner takes digits at the end of a name for ones that the generator has added.
	return prefix + strconv.Itoa(a.serial) + "n"
}

// before returns the declarations of that sort whose index is below limit.
func (a author) before(limit int, s sort) (indexes []int) {
	for i, d := range a.declarations[:limit] {
		if d.sort == s {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (a author) addStruct() {
	at := len(a.declarations)
	// Each option that can reach into a struct finds a number to change in this field.
	d := declaration{sort: structSort, name: a.newName("Struct"), fields: []field{{name: a.newName("Number"), typ: expression{word: "int32"}}}}
	for range 1 + a.Pick(3) {
		d.fields = append(d.fields, a.field(at))
	}
	if a.Pick(3) == 2 {
		d.fields = append(d.fields, a.narrowField())
	}
	for range a.Pick(3) {
		d.fields = slices.Insert(d.fields, 1+a.Pick(len(d.fields)), a.extension(at, a.Pick(4) > 0))
	}
	d.meaning = d.name
	a.declarations = append(a.declarations, d)
}

// addCycle adds two structs that contain each other.
func (a author) addCycle() {
	first := len(a.declarations)
	for _, other := range []int{first + 1, first} {
		name := a.newName("Struct")
		a.declarations = append(a.declarations, declaration{sort: structSort, name: name, meaning: name, fields: []field{
			{name: a.newName("Number"), typ: expression{word: "int32"}},
			{name: a.newName("Field"), typ: a.holderOf(other)},
		}})
	}
}

// holderOf returns a type through which a struct may contain the one with that index.
func (a author) holderOf(index int) expression {
	e := expression{word: model.OneOf(a.Drawer, "[]", "*", "map"), elem: &expression{declared: index}}
	if e.word == "map" {
		e.key = &expression{word: "int8"}
	}
	return e
}

// reachable returns the structs that an edit may let the declaration with that index refer to.
func (a author) reachable(index int) []int {
	if index < a.rigid {
		return a.before(a.rigid, structSort)
	}
	return a.before(len(a.declarations), structSort)
}

// narrowField returns one that can be widened.
func (a author) narrowField() field {
	f := model.OneOf(a.Drawer,
		field{typ: expression{word: "uint16"}, option: "varint"}, field{typ: expression{word: "uint"}, option: "varint"},
		field{typ: expression{word: "int8"}, option: "varint"}, field{typ: expression{word: "int8"}, option: "zigzag"},
		field{typ: expression{word: "int32"}, option: "zigzag"}, field{typ: expression{word: "string"}, option: "max=3"},
		field{typ: expression{word: "[]byte"}, option: "max=2"})
	f.name = a.newName("Narrow")
	return f
}

func (a author) addUnion() {
	d := declaration{sort: unionSort, name: a.newName("Union")}
	for _, content := range slices.Backward(a.before(len(a.declarations), structSort)) {
		if len(d.variants) == 0 || a.Pick(2) == 1 {
			d.variants = append(d.variants, variant{len(d.variants) + 1, content})
		}
	}
	a.declarations = append(a.declarations, d)
}

func (a author) addEnum() {
	d := declaration{sort: enumSort, name: a.newName("Enum"), base: model.OneOf(a.Drawer, "int8", "uint16", "int", "uint64")}
	d.meaning = d.name
	for value := range 2 + a.Pick(2) {
		d.constants = append(d.constants, a.constant(value))
	}
	a.declarations = append(a.declarations, d)
}

// constant returns a new one, which is as likely to be unexported as not.
func (a author) constant(value int) constant {
	name := a.constantName()
	return constant{name: name, meaning: name, value: value}
}

func (a author) constantName() string {
	return a.newName(model.OneOf(a.Drawer, "Constant", "constant"))
}

func (a author) addMessage() {
	reply := noReply
	if a.Pick(4) == 3 {
		reply = len(a.declarations)
		a.addStruct()
	}
	a.lastFlag++
	a.messages = append(a.messages, route{a.lastFlag, len(a.declarations), reply})
	a.addStruct()
}

// addAwkwardMessage adds a message with the fields that are hardest to write again once they have
// been read, since a few random structs seldom have them.
func (a author) addAwkwardMessage() {
	a.addMessage()
	float := expression{word: model.OneOf(a.Drawer, "[]", "[2]", "*"), elem: &expression{word: "float32"}}
	d := &a.declarations[len(a.declarations)-1]
	d.fields = append(d.fields,
		field{name: a.newName("Field"), typ: float, option: model.OneOf(a.Drawer, "step=0.25", "step=1", "step=8")},
		field{name: a.newName("Field"), typ: expression{word: "string"}, option: model.OneOf(a.Drawer, "len8", "fixed=4", "max=3")})
}

// field returns a fixed field for the struct with that index.
func (a author) field(owner int) field {
	f := field{name: a.newName("Field"), typ: a.expression(owner, 2)}
	inner, _ := f.typ.innermost()
	if inner.word == "" && a.declarations[inner.declared].sort == structSort && a.Pick(4) == 3 {
		f.body = true
	}
	if a.Pick(2) == 1 {
		f.option = a.option(owner, f)
	}
	return f
}

func (a author) extension(owner int, optional bool) field {
	f := a.field(owner)
	a.lastID++
	f.id, f.optional = a.lastID, optional
	if a.holdsBody(owner, f) { // which it may not have as a fixed field
		f.option = a.option(owner, f)
	}
	return f
}

func (a author) expression(owner, depth int) expression {
	switch choice := a.Pick(7); {
	case choice >= 4 && depth > 0:
		elem := a.expression(owner, depth-1)
		e := expression{word: model.OneOf(a.Drawer, "[]", "[]", "[2]", "*", "map"), elem: &elem}
		if e.word == "*" && (elem.word == "*" || elem.word == "" && a.declarations[elem.declared].sort == unionSort) {
			return elem // which can be nil already
		}
		if enums := a.before(owner, enumSort); e.word == "map" && len(enums) > 0 && a.Pick(3) == 2 {
			e.key = &expression{declared: model.OneOf(a.Drawer, enums...)}
		} else if e.word == "map" {
			e.key = &expression{word: model.OneOf(a.Drawer, "string", "int8", "int", "uint64", "[3]byte")}
		}
		return e
	case choice >= 2 && owner > 0:
		return expression{declared: a.Pick(owner)}
	}
	words := slices.DeleteFunc(slices.Sorted(maps.Keys(leaves)), func(word string) bool { return !a.times && strings.HasPrefix(word, "time.") })
	return expression{word: model.OneOf(a.Drawer, words...)}
}

// option returns one that suits a field of owner, or none.
func (a author) option(owner int, f field) string {
	suitable, t := []string{""}, a.model(f.typ)
	if t.Kind == model.Pointer {
		t = t.Elem
	}
	switch t.Kind {
	case model.String:
		suitable = []string{"len8", "len16", "len32,be", "cstring", "fixed=4", "max=3"}
	case model.Bytes, model.Slice, model.Map:
		suitable = []string{"len8", "len16,be", "len32", "max=2"}
	}
	for t.Elem != nil {
		t = t.Elem
	}
	switch {
	case a.holdsBody(owner, f), t.Kind == model.Struct && len(t.Fields) == 0: // no option reaches into a body
	case t.Kind == model.Float:
		suitable = append(suitable, "step=0.5", "step=0.01", "be")
	case t.Kind == model.Struct, t.Signed && t.Bits > 8:
		suitable = append(suitable, "varint", "zigzag", "be")
	case t.Kind == model.Integer:
		suitable = append(suitable, "varint")
	}
	return model.OneOf(a.Drawer, suitable...)
}
