package schema

import (
	"math"

	"github.com/gamewire/gamewire/internal/transcode"
)

// plainPlanner makes the plan by which a snapshot's rows become the ordinary message, and back.
type plainPlanner struct {
	plan transcode.Plan
	// skips has the sequence that passes over each struct within a content. Structs can
	// nest so as to multiply, so each gets one sequence however often it is used.
	skips map[*Struct]int
}

func planPlain(m *Message, root *Node) transcode.Plan {
	p := plainPlanner{skips: map[*Struct]int{}}
	p.sequence(p.fields(root, m.Struct.Area))
	return p.plan
}

// sequence adds steps to the plan, and returns their index.
func (p *plainPlanner) sequence(steps []transcode.Step) int {
	p.plan = append(p.plan, steps)
	return len(p.plan) - 1
}

// fields returns the steps of a struct in a row. own is the area of the message's own
// struct, whose extensions need not be lists, and nil for any other struct.
func (p *plainPlanner) fields(n *Node, own *Area) (steps []transcode.Step) {
	for i, child := range n.Children {
		f, body := child.Field, p.steps
		if i < len(n.Type.Struct.Fields) {
			steps = append(steps, body(child)...)
			continue
		}
		kind := ExtensionList
		if own != nil {
			x, _ := own.Find(f.Ext)
			kind = x.Kind
		}
		if kind != ExtensionList {
			body = p.ownExtension
		}
		steps = append(steps, p.extension(f, kind, body(child)))
	}
	return steps
}

// ownExtension returns the steps of a value that is an extension field by itself, and so
// has neither a flag nor a count.
func (p *plainPlanner) ownExtension(n *Node) []transcode.Step {
	switch n.Kind {
	case NodeOptional:
		return []transcode.Step{{Op: transcode.Present, At: n.At, Body: p.sequence(p.ownExtension(n.Children[0]))}}
	case NodeText:
		return []transcode.Step{{Op: transcode.Text, Encoding: transcode.FieldCount, At: n.At}}
	}
	return p.steps(n)
}

func (p *plainPlanner) extension(f *Field, kind ExtensionKind, body []transcode.Step) transcode.Step {
	op := transcode.Extension
	if f.Type.Kind == KindOptional {
		op = transcode.PointerExtension
	} else if f.Required {
		op = transcode.RequiredExtension
	}
	return transcode.Step{Op: op, Size: int(kind), At: int(f.Ext), Body: p.sequence(body)}
}

// steps returns the steps of a value in a row.
func (p *plainPlanner) steps(n *Node) (steps []transcode.Step) {
	var step transcode.Step
	switch n.Kind {
	case NodeStruct:
		return p.fields(n, nil)
	case NodeArray:
		for _, child := range n.Children {
			steps = append(steps, p.steps(child)...)
		}
		return steps
	case NodeNumber:
		step = numberStep(n)
	case NodeText:
		step = countedStep(transcode.Text, n.Type, n.At, 0)
	case NodeContent:
		step = transcode.Step{Op: transcode.Content, Size: stepSize(n.Type.MinSize), At: n.At, Body: p.skipAll(n.Type)}
	case NodeOptional:
		step = transcode.Step{Op: transcode.Optional, At: n.At, Body: p.sequence(p.steps(n.Children[0]))}
	case NodeTable:
		if n.Table.Kind == TableMap {
			steps = p.steps(n.Table.Key)
		} else if n.Table.Row.Type != n.Type.Elem {
			steps = []transcode.Step{{Op: transcode.NotNil}}
		}
		step = countedStep(transcode.Rows, n.Type, n.Table.Index, p.sequence(append(steps, p.steps(n.Table.Row)...)))
	}
	return []transcode.Step{step}
}

func numberStep(n *Node) transcode.Step {
	t := n.Type
	step := transcode.Step{Op: transcode.Number, Size: int(t.Kind.Width()), At: n.At}
	switch t.Kind {
	case KindBool:
		step.Op = transcode.Bool
	case KindTime:
		step.Op = transcode.Time
	}
	switch t.Encoding {
	case BigEndian:
		step.Encoding = transcode.BigEndian
	case Varint:
		if step.Encoding = transcode.Varint; t.Kind.IsSigned() {
			step.Encoding = transcode.SignedVarint
		}
	case Zigzag:
		step.Encoding = transcode.Zigzag
	case Stepped:
		step.Encoding, step.Size = transcode.Zigzag, 4
	}
	return step
}

// countedStep returns a step that starts with t's count.
func countedStep(op transcode.Op, t *Type, at, body int) transcode.Step {
	step := transcode.Step{Op: op, Size: map[Count]int{Count8: 1, Count16: 2, Count32: 4}[t.Count], At: at, Body: body}
	switch {
	case t.Kind == KindArray:
		step.Encoding, step.Size = transcode.FixedCount, stepSize(t.Length)
	case t.Count == CountUvarint:
		step.Encoding, step.Size = transcode.Varint, 4
	case t.Encoding == BigEndian:
		step.Encoding = transcode.BigEndian
	}
	return step
}

// stepSize fits a size to an int of 32 bits. No value that large can be sent.
func stepSize(size int64) int { return int(min(size, math.MaxInt32)) }

// skipAll returns a sequence that passes over values of those types within a content.
func (p *plainPlanner) skipAll(types ...*Type) int {
	var steps []transcode.Step
	for _, t := range types {
		steps = append(steps, p.skip(t))
	}
	return p.sequence(steps)
}

func (p *plainPlanner) skip(t *Type) transcode.Step {
	switch {
	case t.Fixed && !t.Grown:
		return transcode.Step{Op: transcode.SkipBytes, Encoding: transcode.FixedCount, Size: 1, At: stepSize(t.MinSize)}
	case t.Kind == KindStruct:
		return transcode.Step{Op: transcode.SkipRepeated, Encoding: transcode.FixedCount, Size: 1, Body: p.skipStruct(t.Struct)}
	case t.Kind == KindOptional:
		return transcode.Step{Op: transcode.SkipOptional, Body: p.skipAll(t.Elem)}
	case t.Kind == KindUnion:
		return transcode.Step{Op: transcode.SkipUnion}
	case t.Kind.Width() > 0:
		return transcode.Step{Op: transcode.SkipVarint}
	case t.Count == CountCString:
		return transcode.Step{Op: transcode.SkipCString}
	case t.Kind == KindMap:
		return countedStep(transcode.SkipRepeated, t, 0, p.skipAll(t.Key, t.Elem))
	case t.Elem == nil:
		return countedStep(transcode.SkipBytes, t, 1, 0)
	case t.Elem.Fixed && !t.Elem.Grown:
		return countedStep(transcode.SkipBytes, t, stepSize(t.Elem.MinSize), 0)
	}
	return countedStep(transcode.SkipRepeated, t, 0, p.skipAll(t.Elem))
}

func (p *plainPlanner) skipStruct(s *Struct) int {
	if _, planned := p.skips[s]; !planned {
		var steps []transcode.Step
		for _, f := range s.Fields {
			steps = append(steps, p.skip(f.Type))
		}
		for _, f := range s.Extensions {
			steps = append(steps, p.extension(f, ExtensionList, []transcode.Step{p.skip(f.Type)}))
		}
		p.skips[s] = p.sequence(steps)
	}
	return p.skips[s]
}
