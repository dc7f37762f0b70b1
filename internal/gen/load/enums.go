package load

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gamewire/gamewire/internal/schema"
)

// enum is a named integer or string type that has constants.
type enum struct {
	*schema.Enum
	origin *origin
}

// addConstants gives node, an integer of the type t, t's constants.
func (l *loader) addConstants(node *schema.Type, t *types.Named) {
	if e := l.enums[identity(t)]; e != nil {
		node.Enum = e.Enum
		return
	}
	public, unexported := l.constantsOf(t)
	e := &schema.Enum{Kind: node.Kind, Constants: l.describeConstants(public), Unexported: l.describeConstants(unexported)}
	var holders []nameHolder
	objects := slices.Concat(public, unexported)
	for i, c := range slices.Concat(e.Constants, e.Unexported) {
		holders = append(holders, nameHolder{objects[i], c.Names()})
		l.restateConstant(&e.Source, objects[i])
	}
	l.checkEarlierNames("constant", holders)

	if len(public) == 0 { // clients see a plain integer
		l.unexported[node] = e.Unexported
		return
	}
	e.Flags = l.areFlags(public)
	l.addEnum(node, t, e)
}

// addStringConstants is addConstants for a string. Only those that clients get matter, and
// clients cannot hold one that is not UTF-8.
func (l *loader) addStringConstants(node *schema.Type, t *types.Named) {
	if e := l.enums[identity(t)]; e != nil {
		node.Enum = e.Enum
		return
	}
	public, _ := l.constantsOf(t)
	e := &schema.Enum{Kind: schema.KindString}
	for _, c := range public {
		if text := constant.StringVal(c.Val()); utf8.ValidString(text) {
			e.Constants = append(e.Constants, schema.Constant{Name: c.Name(), Value: text, Doc: l.docAt(c.Pos())})
			l.restateConstant(&e.Source, c)
		}
	}
	if len(e.Constants) > 0 {
		l.addEnum(node, t, e)
	}
}

// areFlags reports whether the constants are bits. The values 0, 1 and 2 may just as well count,
// so it takes either a shift in the source, or three bits with no other value among them.
func (l *loader) areFlags(constants []*types.Const) bool {
	var single, all uint64
	shifted, combined := false, false
	for _, c := range constants {
		value, exact := constant.Uint64Val(c.Val())
		if !exact {
			return false
		}
		all |= value
		if bits.OnesCount64(value) <= 1 {
			single |= value
		} else {
			combined = true
		}
		expr, ok := ast.Unparen(l.fileAt(c.Pos()).values()[c.Pos()]).(*ast.BinaryExpr)
		shifted = shifted || ok && expr.Op == token.SHL
	}
	return shifted && all == single || !combined && bits.OnesCount64(single) >= 3
}

func (l *loader) addEnum(node *schema.Type, t *types.Named, e *schema.Enum) {
	e.Doc = l.docAt(t.Obj().Pos())
	e.Go.Code = l.spell(t)
	l.enums[identity(t)] = &enum{e, &origin{named: t}}
	node.Enum = e
}

func (l *loader) describeConstants(constants []*types.Const) (described []schema.Constant) {
	for _, c := range constants {
		described = append(described, schema.Constant{Name: c.Name(), Was: l.earlierNames(c), Value: c.Val().ExactString(), Doc: l.docAt(c.Pos())})
	}
	return described
}

// unexportedIn returns the value of [schema.Field.Unexported] for a field of the type t.
func (l *loader) unexportedIn(t *schema.Type) map[int][]schema.Constant {
	byDepth := map[int][]schema.Constant{}
	for depth := 0; t != nil; depth++ {
		if constants := l.unexported[cmp.Or(t.Key, t)]; len(constants) > 0 {
			byDepth[depth] = constants
		}
		t = t.Elem
	}
	return byDepth
}

// constantsOf returns the constants that belong to the protocol, in the order of
// their declarations: those that clients get, and those that they do not.
//
// Clients get the exported ones, or all if a type of this package has no exported one.
// A constant that only some builds have never counts, nor an int or uint that could not
// be sent. The standard library's unexported ones may change with the Go release.
func (l *loader) constantsOf(t *types.Named) (public, unexported []*types.Const) {
	all := l.declaredConstants(t)
	allArePublic := t.Obj().Pkg() == l.pkg && !slices.ContainsFunc(all, (*types.Const).Exported)
	for _, c := range all {
		file := l.fileAt(c.Pos())
		inFewerBuilds := len(file.constraints()) > 0 && !slices.Equal(file.constraints(), l.fileAt(t.Obj().Pos()).constraints())
		switch {
		case inFewerBuilds || !fitsWire(c):
		case c.Exported() || allArePublic:
			public = append(public, c)
		case !file.standard && !isCounter(c, t) && !isMadeOfOthers(file.values()[c.Pos()], t):
			unexported = append(unexported, c)
		}
	}
	return public, unexported
}

// declaredConstants returns those that t's package declares, in their order. A blank
// one is not among them: it only moves those that follow it.
func (l *loader) declaredConstants(t *types.Named) []*types.Const {
	home := t.Obj().Pkg()
	if l.constants[home] == nil {
		l.constants[home] = map[types.Type][]*types.Const{}
		for _, name := range home.Scope().Names() {
			if c, ok := home.Scope().Lookup(name).(*types.Const); ok && (c.Val().Kind() == constant.Int || c.Val().Kind() == constant.String) {
				of := types.Unalias(c.Type())
				l.constants[home][of] = append(l.constants[home][of], c)
			}
		}
	}
	return slices.SortedFunc(slices.Values(l.constants[home][t]), func(a, b *types.Const) int { return int(a.Pos() - b.Pos()) })
}

// counterName matches the names kindcount and numkinds, and captures kind.
var counterName = regexp.MustCompile(`^(?:(.*)count|num(.+?)(?:ies|es|s)?)$`)

// isCounter reports whether c is named as a count of t's constants, as kindCount and
// numKinds are for ItemKind. It moves with every new constant, so if it had to keep its
// value, t could never grow. Only its name tells it from a constant that is sent.
func isCounter(c *types.Const, t *types.Named) bool {
	match := counterName.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(c.Name(), "_", "")))
	return match != nil && strings.Contains(strings.ToLower(t.Obj().Name()), match[1]+match[2])
}

// isMadeOfOthers reports whether a constant's value is written as another constant of
// t, or as several joined by |. Those give it its meaning, and it follows them as t grows.
func isMadeOfOthers(value ast.Expr, t *types.Named) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.Ident:
		other, ok := t.Obj().Pkg().Scope().Lookup(value.Name).(*types.Const)
		return ok && types.Identical(other.Type(), t)
	case *ast.BinaryExpr:
		return value.Op == token.OR && isMadeOfOthers(value.X, t) && isMadeOfOthers(value.Y, t)
	}
	return false
}

// fitsWire reports whether c, if it is an int or a uint, fits 32 bits.
func fitsWire(c *types.Const) bool {
	if c.Val().Kind() == constant.String {
		return true
	}
	n, exact := constant.Int64Val(c.Val())
	switch c.Type().Underlying().(*types.Basic).Kind() {
	case types.Int:
		return exact && n == int64(int32(n))
	case types.Uint:
		return exact && n == int64(uint32(n))
	}
	return true
}
