package load

import (
	"go/constant"
	"go/types"
	"slices"

	"github.com/gamewire/gamewire/internal/schema"
)

// enum is a named integer type that has constants.
type enum struct {
	*schema.Enum
	origin *origin
}

// enumOf returns t's enum, or nil if t has no constants.
func (l *loader) enumOf(t *types.Named, kind schema.Kind) *schema.Enum {
	e := l.enums[identity(t)]
	if e == nil {
		constants := l.constantsOf(t)
		if len(constants) == 0 {
			return nil
		}
		e = &enum{Enum: &schema.Enum{Kind: kind, Doc: l.docAt(t.Obj().Pos()), Go: schema.GoType{Code: l.spell(t)}}, origin: &origin{named: t}}
		for _, c := range constants {
			e.Constants = append(e.Constants, schema.Constant{Name: c.Name(), Value: c.Val().ExactString(), Doc: l.docAt(c.Pos())})
			l.restateConstant(&e.Source, c)
		}
		l.enums[identity(t)] = e
	}
	return e.Enum
}

// constantsOf returns the constants that belong to the protocol, in the order of
// their declarations.
//
// Unexported ones count only in a type of this package that has no exported one:
// beside those, they are usually bookkeeping such as kindCount, which changes with
// every new constant. A constant that only some builds have never counts, nor an
// int or uint that could not be sent.
func (l *loader) constantsOf(t *types.Named) []*types.Const {
	home := t.Obj().Pkg()
	if l.constants[home] == nil {
		l.constants[home] = map[types.Type][]*types.Const{}
		for _, name := range home.Scope().Names() {
			if c, ok := home.Scope().Lookup(name).(*types.Const); ok && c.Val().Kind() == constant.Int {
				of := types.Unalias(c.Type())
				l.constants[home][of] = append(l.constants[home][of], c)
			}
		}
	}
	all := slices.Clone(l.constants[home][t])
	exportedOnly := home != l.pkg || slices.ContainsFunc(all, (*types.Const).Exported)
	all = slices.DeleteFunc(all, func(c *types.Const) bool {
		constraints := l.fileAt(c.Pos()).constraints()
		inFewerBuilds := len(constraints) > 0 && !slices.Equal(constraints, l.fileAt(t.Obj().Pos()).constraints())
		return exportedOnly && !c.Exported() || inFewerBuilds || !fitsWire(c)
	})
	slices.SortFunc(all, func(a, b *types.Const) int { return int(a.Pos() - b.Pos()) })
	return all
}

// fitsWire reports whether c, if it is an int or a uint, fits 32 bits.
func fitsWire(c *types.Const) bool {
	n, exact := constant.Int64Val(c.Val())
	switch c.Type().Underlying().(*types.Basic).Kind() {
	case types.Int:
		return exact && n == int64(int32(n))
	case types.Uint:
		return exact && n == int64(uint32(n))
	}
	return true
}
