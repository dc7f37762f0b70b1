package schema

// Tables is what a back end prints for its runtime to read extension areas by.
//
// A nested struct's extensions lie in lists at the end of the content, but a
// reader wants each value as it reads the struct. So it first skips the fixed part
// by following Steps, and opens the lists that it finds there. Only areas that
// have lists need this.
type Tables struct {
	// Areas are those with any extension. Each comes after the areas of its lists.
	Areas []*Area
	// Steps holds sequences of steps, each ended by OpEnd.
	Steps []Step

	index     map[*Area]int
	before    map[*Area]Element
	sequences map[*Struct]int
}

// Op says what a [Step] skips. Every runtime uses these numbers.
type Op uint8

// Ops from OpTimes on say how many times the step's Element comes.
const (
	OpEnd     Op = iota // ends a sequence
	OpVarint            // bytes up to the first one below 0x80
	OpCString           // bytes up to the first zero
	OpUnion             // a uvarint; unless that is 0, a uvarint length and those bytes
	OpTimes             // Times elements
	OpFlag              // a byte; unless that is 0, one element
	OpCount             // a uvarint count of elements
	OpCount8
	OpCount16
	OpCount16BE
	OpCount32
	OpCount32BE
)

// Step skips one value, or several of fixed size.
type Step struct {
	Op    Op
	Times int64
	Element
}

// Element says how to skip one value.
type Element struct {
	// Sequence is where its steps start in Tables.Steps. It is -1 if every
	// value takes Size bytes.
	Sequence int
	Size     int64
}

// NewTables returns the tables of every message, variant and body in p.
func NewTables(p *Protocol) *Tables {
	t := &Tables{index: map[*Area]int{}, before: map[*Area]Element{}, sequences: map[*Struct]int{}}
	for _, m := range p.Messages {
		t.add(m.Struct.Area)
		for _, a := range m.Snapshot.contentAreas() {
			t.add(a)
		}
	}
	for _, u := range p.Unions {
		for _, v := range u.Variants {
			t.add(v.Struct.Area)
		}
	}
	for _, s := range p.Structs {
		for _, f := range s.AllFields() {
			if inner := f.Type.Innermost(); inner.IsBody() {
				t.add(inner.Struct.Area)
			}
		}
	}
	return t
}

// Index returns a's place in t.Areas, or -1 if a is nil or has no extension.
func (t *Tables) Index(a *Area) int {
	if i, ok := t.index[a]; ok {
		return i
	}
	return -1
}

// Before returns how to skip one a.Before, for an area that has lists.
func (t *Tables) Before(a *Area) Element { return t.before[a] }

func (t *Tables) add(a *Area) {
	if a == nil || len(a.Extensions) == 0 || t.Index(a) >= 0 {
		return
	}
	for _, x := range a.Extensions {
		t.add(x.Area)
	}
	if a.HasLists() {
		t.before[a] = t.element(a.Before)
	}
	t.index[a], t.Areas = len(t.Areas), append(t.Areas, a)
}

func (t *Tables) element(of *Type) Element {
	switch {
	case of.Fixed:
		return Element{-1, of.MinSize}
	case !of.isInline():
		return t.sequence(of)
	}
	if _, ok := t.sequences[of.Struct]; !ok {
		var fields []*Type
		for _, f := range of.Struct.Fields {
			fields = append(fields, f.Type)
		}
		t.sequences[of.Struct] = t.sequence(fields...).Sequence
	}
	return Element{Sequence: t.sequences[of.Struct]}
}

// sequence adds the steps that skip values of those types, one after another.
func (t *Tables) sequence(types ...*Type) Element {
	var steps []Step
	for i, of := range types {
		if i > 0 && of.Fixed && types[i-1].Fixed {
			steps[len(steps)-1].Size += of.MinSize
		} else {
			steps = append(steps, t.step(of))
		}
	}
	start := len(t.Steps)
	t.Steps = append(append(t.Steps, steps...), Step{Op: OpEnd})
	return Element{Sequence: start}
}

func (t *Tables) step(of *Type) Step {
	switch {
	case of.Fixed, of.isInline():
		return Step{OpTimes, 1, t.element(of)}
	case of.Kind == KindArray:
		return Step{OpTimes, of.Length, t.element(of.Elem)}
	case of.Kind == KindOptional:
		return Step{Op: OpFlag, Element: t.element(of.Elem)}
	case of.Kind == KindUnion:
		return Step{Op: OpUnion}
	case of.Kind.Width() > 0:
		return Step{Op: OpVarint}
	case of.Count == CountCString:
		return Step{Op: OpCString}
	case of.Kind == KindList:
		return Step{Op: of.CountOp(), Element: t.element(of.Elem)}
	case of.Kind == KindMap:
		return Step{Op: of.CountOp(), Element: t.sequence(of.Key, of.Elem)}
	}
	return Step{Op: of.CountOp(), Element: Element{-1, 1}}
}

// CountOp returns the form of t's count, with its byte order, as one number.
func (t *Type) CountOp() Op {
	switch bigEndian := t.Encoding == BigEndian; {
	case t.Count == Count8:
		return OpCount8
	case t.Count == Count16 && bigEndian:
		return OpCount16BE
	case t.Count == Count16:
		return OpCount16
	case t.Count == Count32 && bigEndian:
		return OpCount32BE
	case t.Count == Count32:
		return OpCount32
	}
	return OpCount
}
