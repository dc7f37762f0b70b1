package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

const wasUsage = "//wire:was OldName"

// wasDirectives returns the //wire:was lines in the comment of a type or a constant.
func (p *Package) wasDirectives(object types.Object) []directive {
	if object.Pkg() == nil { // a predeclared type has no source
		return nil
	}
	return slices.DeleteFunc(p.directivesAt(object.Pos()), func(d directive) bool { return d.verb != "was" })
}

// earlierNames returns the names that //wire:was gives a type or a constant, and
// refuses those that are malformed. A type's may have a package's name before it.
func (l *loader) earlierNames(object types.Object) (names []string) {
	for _, d := range l.wasDirectives(object) {
		if err := checkWas(object, d); err != nil {
			l.refuse(l.where(d.pos), object.Name(), err)
			continue
		}
		names = append(names, d.args...)
	}
	return names
}

func checkWas(object types.Object, d directive) error {
	typeName, isType := object.(*types.TypeName)
	switch {
	case isType && typeName.IsAlias():
		return errors.New("an alias has no name on the wire; put //wire:was above the type that it stands for")
	case !isType && !isNamedInteger(object.Type()):
		return errors.New("only a constant of a named integer type has a name on the wire; drop //wire:was")
	case len(d.args) == 0:
		return errors.New("write " + wasUsage)
	}
	for _, arg := range d.args {
		if arg == object.Name() {
			return fmt.Errorf("%s is its name now; write the name that it had before", arg)
		}
		qualifier, name, qualified := strings.Cut(arg, ".")
		if !isName(qualifier) || qualified && !(isType && isName(name)) {
			return fmt.Errorf("%q is not a name; write %s", arg, wasUsage)
		}
	}
	return nil
}

func isName(text string) bool { return token.IsIdentifier(text) && text != "_" }

func isNamedInteger(t types.Type) bool {
	_, named := types.Unalias(t).(*types.Named)
	basic, _ := t.Underlying().(*types.Basic)
	return named && basic != nil && basic.Info()&types.IsInteger != 0
}

// checkWasDirectives checks those of the package's types and constants, whether or not
// a message uses them, and returns their positions.
func (l *loader) checkWasDirectives() map[token.Pos]bool {
	attached := map[token.Pos]bool{}
	for _, name := range l.pkg.Scope().Names() {
		switch object := l.pkg.Scope().Lookup(name).(type) {
		case *types.TypeName, *types.Const:
			l.earlierNames(object)
			for _, d := range l.wasDirectives(object) {
				attached[d.pos] = true
			}
		}
	}
	return attached
}

// earlierTypeNames returns the names that t had as a message of the package home, or
// as a variant of one of its unions. Such a name includes those of t's package, if
// that is not home, and of its type arguments, and any of these may have changed.
func (l *loader) earlierTypeNames(t *types.Named, home *types.Package) (names []string) {
	var parts []*types.TypeName
	composeName(t, func(object *types.TypeName) string {
		if !slices.Contains(parts, object) {
			parts = append(parts, object)
		}
		return ""
	})

	// Each history says which parts had which earlier name. The first is the present.
	histories := []map[*types.TypeName]string{{}}
	for _, part := range parts {
		withoutPart := histories
		for _, name := range l.earlierNames(part) {
			for _, history := range withoutPart {
				renamed := maps.Clone(history)
				renamed[part] = name
				histories = append(histories, renamed)
			}
		}
	}
	for _, history := range histories {
		if name := nameInHistory(t, home, history); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names[1:]
}

// nameInHistory returns t's name in home, had its parts the names in history.
func nameInHistory(t *types.Named, home *types.Package, history map[*types.TypeName]string) string {
	imported := t.Obj().Pkg() != home
	if qualifier, _, moved := strings.Cut(history[t.Obj()], "."); moved {
		imported = qualifier != home.Name()
	}
	return composeName(t, func(object *types.TypeName) string {
		qualifier, name, moved := strings.Cut(history[object], ".")
		if !moved {
			name = cmp.Or(history[object], object.Name())
		}
		switch {
		case !imported || object.Pkg() == nil:
			return name
		case moved:
			return qualify(qualifier, name)
		}
		return qualify(object.Pkg().Name(), name)
	})
}

// A nameHolder is a message, a variant or a constant, with its name and then its earlier ones.
type nameHolder struct {
	object types.Object
	names  []string
}

// checkEarlierNames refuses an earlier name that another of the holders has or had.
// Versions tell these apart by their names alone.
func (l *loader) checkEarlierNames(what string, holders []nameHolder) {
	for i, holder := range holders {
		for _, was := range holder.names[1:] {
			for j, other := range holders {
				if i == j || !slices.Contains(other.names, was) {
					continue
				}
				pos := holder.object.Pos()
				if directives := l.wasDirectives(holder.object); len(directives) > 0 {
					pos = directives[0].pos
				}
				l.refuse(l.where(pos), holder.object.Name(), fmt.Errorf(
					"the %s %s is or was called %s too, so a swap of the two could not be seen; give that one a name that neither has had", what, other.names[0], was))
			}
		}
	}
}

// checkMessageNames leaves out replies. A reply is known by its call, so a type that
// answered several calls can be split in two.
func (l *loader) checkMessageNames() {
	var holders []nameHolder
	for object, m := range l.messages {
		if m != nil && m.Role != schema.RoleReply {
			holders = append(holders, nameHolder{object, m.Names()})
		}
	}
	l.checkEarlierNames("message", holders)
}
