package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// union is an interface with a //wire:union directive.
type union struct {
	*schema.Union
	origin *origin
}

func (l *loader) unionOf(t types.Type) (*schema.Type, error) {
	u := l.unions[identity(t)]
	if u == nil {
		named, _ := t.(*types.Named)
		var directives []directive
		if named != nil && named.Obj().Pkg() != nil {
			directives = l.directivesOn(named.Obj().Pos())
		}
		if len(directives) == 0 || directives[0].verb != "union" {
			return nil, fmt.Errorf(`%s is an interface whose variants are not known; declare one of your own under %s, or tag the field wire:"-"`, shortName(t), usages["union"])
		}
		if named.TypeParams() != nil || l.spell(named) == "" {
			return nil, fmt.Errorf("the union %s must be exported, and have no type parameters", shortName(t))
		}
		u = &union{&schema.Union{Doc: l.docAt(named.Obj().Pos()), Go: schema.GoType{Code: l.spell(named)}}, &origin{named: named}}
		if err := l.addVariants(u, named, directives[0]); err != nil {
			l.refuse(l.where(directives[0].pos), named.Obj().Name(), err)
		}
		l.unions[identity(t)] = u
	}
	return &schema.Type{Kind: schema.KindUnion, Union: u.Union}, nil
}

func (l *loader) addVariants(u *union, named *types.Named, d directive) (err error) {
	if len(d.args) == 0 {
		return errors.New("write " + usages["union"])
	}
	var holders []nameHolder
	for _, arg := range d.args {
		v, object, fault := l.variant(named, d, arg)
		if fault == nil && slices.ContainsFunc(u.Variants, func(other *schema.Variant) bool { return other.Number == v.Number || other.Struct == v.Struct }) {
			fault = errors.New("its number or its type comes twice; give each variant one number of its own")
		}
		if fault == nil {
			u.Variants = append(u.Variants, v)
			holders = append(holders, nameHolder{object, v.Names()})
			continue
		}
		for _, fault := range split(fault) {
			err = errors.Join(err, fmt.Errorf("variant %s: %v", arg, fault))
		}
	}
	l.checkEarlierNames("variant", holders)
	slices.SortFunc(u.Variants, func(a, b *schema.Variant) int { return cmp.Compare(a.Number, b.Number) })
	return err
}

// variant loads one argument of a union's directive, such as 1=Weapon or 2=*Potion. It
// also returns the declaration of the variant's type.
func (l *loader) variant(union *types.Named, d directive, arg string) (*schema.Variant, *types.TypeName, error) {
	digits, expr, _ := strings.Cut(arg, "=")
	number, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || number == 0 || expr == "" {
		return nil, nil, errors.New("write a number from 1 up, = and a type, with no spaces, as in 1=Weapon; 0 stands for nil")
	}
	expr, pointer := strings.CutPrefix(expr, "*")
	evaluated, err := types.Eval(l.fset, union.Obj().Pkg(), d.pos, expr)
	named, _ := types.Unalias(evaluated.Type).(*types.Named)
	if err != nil || !evaluated.IsType() || named == nil || named.TypeParams().Len() != named.TypeArgs().Len() {
		return nil, nil, fmt.Errorf("%s is not a named type; declare it as a struct", expr)
	}
	methods := union.Underlying().(*types.Interface)
	_, isStruct := named.Underlying().(*types.Struct)
	switch missing, _ := types.MissingMethod(types.NewPointer(named), methods, true); {
	case !isStruct || isTime(named):
		return nil, nil, errors.New("a variant is a struct; declare one with this as a field")
	case missing != nil:
		return nil, nil, fmt.Errorf("%s does not implement %s; give it the method %s", expr, union.Obj().Name(), missing.Name())
	case l.spell(named) == "":
		return nil, nil, errors.New("generated code in another package cannot make one; export it")
	}
	t, err := l.typeOf(named, numbers{}, nil)
	if err != nil {
		return nil, nil, err
	}
	valueFits := types.Implements(named, methods)
	return &schema.Variant{
		Number: uint32(number), Name: (&origin{named: named}).name(named.Obj().Pkg() != union.Obj().Pkg()), Struct: t.Struct,
		Was:     l.earlierTypeNames(named, union.Obj().Pkg()),
		Pointer: pointer || !valueFits || t.Go.Locks, ValueFits: valueFits,
	}, named.Obj(), nil
}
