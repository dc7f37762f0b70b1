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
		l.later = append(l.later, func() { // since a variant may be a struct that is still being loaded
			if err := l.addVariants(u, named, directives[0]); err != nil {
				l.refuse(l.where(directives[0].pos), named.Obj().Name(), err)
			}
		})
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
	l.noteUnlisted(named, holders)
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
	_, isBasic := named.Underlying().(*types.Basic)
	switch missing, _ := types.MissingMethod(types.NewPointer(named), methods, true); {
	case !isStruct && !isBasic || isTime(named):
		return nil, nil, errors.New("a variant is a struct, or a named number, bool or string; declare a struct with this as a field")
	case missing != nil:
		return nil, nil, fmt.Errorf("%s does not implement %s; give it the method %s", expr, union.Obj().Name(), missing.Name())
	case l.spell(named) == "":
		return nil, nil, errors.New("generated code in another package cannot make one; export it")
	}
	s, err := l.variantStruct(named)
	if err != nil {
		return nil, nil, err
	}
	valueFits := types.Implements(named, methods)
	return &schema.Variant{
		Number: uint32(number), Name: (&origin{named: named}).name(named.Obj().Pkg() != union.Obj().Pkg()), Struct: s,
		Was:     l.earlierTypeNames(named, union.Obj().Pkg()),
		Pointer: pointer || !valueFits || s.Go.Locks, ValueFits: valueFits,
	}, named.Obj(), nil
}

// variantStruct returns the struct that a variant is sent as. A number or a string is sent
// as a struct with the one field Value, so that it can become such a struct, and grow.
func (l *loader) variantStruct(named *types.Named) (*schema.Struct, error) {
	if _, isStruct := named.Underlying().(*types.Struct); isStruct {
		t, err := l.typeOf(named, numbers{}, nil)
		if err != nil {
			return nil, err
		}
		return t.Struct, nil
	}
	if r := l.records[identity(named)]; r != nil {
		return r.forms[0], nil
	}
	s := &schema.Struct{Doc: l.docAt(named.Obj().Pos()), Go: schema.GoType{Code: l.spell(named), Size: l.memoryOf(named).size}}
	outer := l.source
	l.source = &s.Source
	t, err := l.typeOf(named, numbers{}, nil)
	l.source = outer
	if err != nil {
		return nil, err
	}
	s.Fields = []*schema.Field{{Name: "Value", Type: t, Self: true, Unexported: l.unexportedIn(t), Position: l.where(named.Obj().Pos())}}
	r := &record{origin: &origin{named: named}, forms: []*schema.Struct{s}}
	if t.Enum != nil { // which has the name in clients
		r.origin = &origin{parent: r.origin, field: "Variant"}
	}
	l.records[identity(named)] = r
	return s, nil
}

// noteUnlisted points out the types that declare a union's methods and are not among its
// variants. The compiler lets the union hold one, and only sending it would fail.
func (l *loader) noteUnlisted(union *types.Named, variants []nameHolder) {
	methods := union.Underlying().(*types.Interface)
	if union.Obj().Pkg() != l.pkg || methods.NumMethods() == 0 {
		return
	}
	for _, object := range typesOf(l.pkg) {
		t := object.Type()
		switch {
		case object.IsAlias() || types.IsInterface(t) || l.ownMember(t, methods.Method(0).Name()) == nil:
		case !types.Implements(types.NewPointer(t), methods):
		case slices.ContainsFunc(variants, func(v nameHolder) bool { return v.object == object || embeds(v.object.Type(), object) }):
		default:
			l.note(l.where(object.Pos()), object.Name(), "it has the methods of %s but is not among its variants, so sending it as one fails; add it to //wire:union, or drop the methods", union.Obj().Name())
		}
	}
}

// embeds reports whether t is a struct that embeds the type base, and so may have its methods from there.
func embeds(t types.Type, base *types.TypeName) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(v *types.Var) bool { return v.Embedded() && embeddedName(v.Type()) == base })
}
