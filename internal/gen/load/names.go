package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
)

// origin is where a type's name comes from: its declaration or, for an anonymous
// struct, the field that has it.
type origin struct {
	named *types.Named

	parent    *origin
	field     string
	anonymous *types.Struct
}

// name returns a name such as Item, SlotOfItem or PlayerStats. If qualified, the
// names of imported packages go before those of their types, as in ShopItem.
func (o *origin) name(qualified bool) string { return o.nameIn(nil, qualified) }

// nameIn never qualifies the types of home.
func (o *origin) nameIn(home *types.Package, qualified bool) string {
	if o.named == nil {
		return o.parent.nameIn(home, qualified) + gen.Title(o.field)
	}
	return composeName(o.named, func(object *types.TypeName) string {
		if qualified && object.Pkg() != nil && object.Pkg() != home {
			return qualify(object.Pkg().Name(), object.Name())
		}
		return object.Name()
	})
}

// qualify joins the names of a package and of one of its types.
func qualify(pkg, name string) string { return gen.Title(pkg) + gen.Title(name) }

// composeName joins the names that nameOf gives t and the named types in its type arguments.
func composeName(t *types.Named, nameOf func(*types.TypeName) string) string {
	name := nameOf(t.Obj())
	for i := range t.TypeArgs().Len() {
		name += [2]string{"Of", "And"}[min(i, 1)] + argumentName(t.TypeArgs().At(i), nameOf)
	}
	return name
}

func argumentName(t types.Type, nameOf func(*types.TypeName) string) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return gen.Title(composeName(t, nameOf))
	case *types.Basic:
		return gen.Title(notInName.ReplaceAllString(t.Name(), ""))
	case *types.Pointer:
		return "Optional" + argumentName(t.Elem(), nameOf)
	case *types.Slice:
		return argumentName(t.Elem(), nameOf) + "List"
	case *types.Array:
		return fmt.Sprint(argumentName(t.Elem(), nameOf), "Array", t.Len())
	case *types.Map:
		return argumentName(t.Key(), nameOf) + argumentName(t.Elem(), nameOf) + "Map"
	}
	return "Struct"
}

var notInName = regexp.MustCompile(`[^\pL\d_]`)

// fullName is different for every type, and does not depend on the order of fields.
func (o *origin) fullName() string {
	switch {
	case o.named != nil:
		return types.TypeString(o.named, nil)
	case o.anonymous != nil:
		return o.parent.fullName() + " " + o.anonymous.String()
	}
	return o.parent.fullName() + "." + o.field
}

// claim is a type that needs a name in the schema and in clients.
type claim struct {
	*origin
	wanted  string
	renamed bool
	rank    int // of two that want one name, the lower gets it
	set     func(name string)
}

// chooseNames gives every type a name of its own. A type keeps its Go name unless
// another has it too. Imported types then gain their package's name, and any that
// still clash gain numbers.
func (l *loader) chooseNames(renames []Asked) {
	var claims []*claim
	add := func(o *origin, set func(string)) {
		c := &claim{origin: o, wanted: gen.Title(o.name(false)), rank: 3, set: set}
		if o.named != nil && o.named.Obj().Pkg() == l.pkg && o.named.TypeArgs() == nil {
			c.rank = 2
			if o.named.Obj().Exported() {
				c.rank = 1
			}
		}
		claims = append(claims, c)
	}
	for _, r := range l.records {
		add(r.origin, func(name string) {
			for _, s := range r.forms {
				s.Name, s.ID = name, name
			}
		})
	}
	for _, u := range l.unions {
		add(u.origin, func(name string) { u.Name = name })
	}
	for _, e := range l.enums {
		add(e.origin, func(name string) { e.Name = name })
	}
	l.rename(claims, renames)

	wants := map[string]int{}
	for _, c := range claims {
		wants[c.wanted]++
	}
	for _, c := range claims {
		if wants[c.wanted] > 1 && !c.renamed {
			c.wanted = gen.Title(c.nameIn(l.pkg, true))
		}
	}
	slices.SortFunc(claims, func(a, b *claim) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.fullName(), b.fullName())) })
	taken := map[string]bool{}
	take := func(wanted string) string {
		name := wanted
		for n := 2; taken[name] || name != wanted && wants[name] > 0; n++ {
			name = fmt.Sprint(wanted, n)
		}
		taken[name] = true
		return name
	}
	for _, c := range claims {
		c.set(take(c.wanted))
	}
	l.nameForms(take)
}

// nameForms gives IDs such as Vec3_step0_01 to the forms that options have made.
func (l *loader) nameForms(take func(wanted string) string) {
	var records []*record
	for _, r := range l.records {
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.forms[0].ID, b.forms[0].ID) })
	for _, r := range records {
		for i, s := range r.forms[1:] {
			for _, option := range r.options[i+1].each() {
				s.ID += "_" + strings.NewReplacer("=", "", ".", "_").Replace(option.String())
			}
			s.ID = take(s.ID)
		}
	}
}

// rename applies -rename. Its old name is the one that clients would get, or that
// name after its package's, as in shop.Item.
func (l *loader) rename(claims []*claim, renames []Asked) {
	for _, asked := range renames {
		old, name, _ := strings.Cut(asked.Text, "=")
		matches := slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool {
			if c.named != nil && old == c.named.Obj().Pkg().Name()+"."+c.name(false) {
				return false
			}
			return gen.Title(old) != gen.Title(c.name(false))
		})
		var err error
		switch {
		case !token.IsIdentifier(name):
			err = errors.New("write the type, = and its name in clients, as in Vector3=NetVector3")
		case len(matches) == 0:
			err = fmt.Errorf("no message uses a struct, union or enum called %s", old)
		case len(matches) > 1:
			err = fmt.Errorf("several types are called %s; put the package's name first, as in %s.%[1]s", old, l.Name())
		case matches[0].renamed && matches[0].wanted != name:
			err = fmt.Errorf("%s is already renamed to %s; give it one name in the package", old, matches[0].wanted)
		case slices.ContainsFunc(claims, func(c *claim) bool { return c != matches[0] && c.wanted == name }):
			err = fmt.Errorf("another type is called %s; choose another name", name)
		default:
			matches[0].wanted, matches[0].renamed, matches[0].rank = name, true, 0
			continue
		}
		l.refuse(asked.Position, "-rename "+asked.Text, err)
	}
}
