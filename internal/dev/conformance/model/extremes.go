package model

import (
	"math"
	"slices"
	"strings"
)

// Extremes returns valid contents of type t whose values are the hardest to write again, since a
// reader must round or replace them: the ends of every range, and text that is not UTF-8.
func (t *Type) Extremes() (contents [][]byte) {
	wide := t.withWideSteps(map[*Type]*Type{})
	for _, end := range []int64{math.MinInt64, math.MaxInt64} {
		v := wide.Transform(wide.Sample(), func(t *Type, v Value) Value {
			switch {
			case t.Kind == Float && t.encoding == "step":
				return t.ofFloat(float64(end>>32) * t.step)
			case t.Kind == Duration:
				return signed(end)
			case t.Kind == Time:
				return signed(min(max(end, firstTime), lastTime))
			case t.Kind == String && t.limit() <= math.MaxUint8:
				v.Text = strings.Repeat("\xff", t.limit())
			}
			return v
		})
		content, _ := wide.Encode(v)
		contents = append(contents, content)
	}
	return contents
}

// withWideSteps returns a type with the same bytes as t, in which each float that has a step
// is a float64, and so can hold any number of steps. copies has the types so far.
func (t *Type) withWideSteps(copies map[*Type]*Type) *Type {
	if t == nil || copies[t] != nil {
		return copies[t]
	}
	c := *t
	copies[t] = &c
	if c.Kind == Float && c.encoding == "step" {
		c.Bits = 64
	}
	c.Elem = t.Elem.withWideSteps(copies)
	c.Fields = slices.Clone(t.Fields)
	for i := range c.Fields {
		c.Fields[i].Type = c.Fields[i].Type.withWideSteps(copies)
	}
	c.Variants = slices.Clone(t.Variants)
	for i := range c.Variants {
		c.Variants[i].Type = c.Variants[i].Type.withWideSteps(copies)
	}
	return &c
}
