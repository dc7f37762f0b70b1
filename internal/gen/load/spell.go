package load

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// spell returns t as the generated file would write it, or "" if it cannot.
// Aliases are replaced, so that a change of one is a change of what uses it.
func (l *loader) spell(t types.Type) schema.GoCode {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer {
			return schema.GoCode(t.Name())
		}
	case *types.Named:
		return l.spellInstance(t.Obj(), t.TypeArgs())
	case *types.Pointer:
		return compose("*%s", l.spell(t.Elem()))
	case *types.Slice:
		return compose("[]%s", l.spell(t.Elem()))
	case *types.Array:
		if t.Len() >= 0 {
			return compose(fmt.Sprint("[", t.Len(), "]%s"), l.spell(t.Elem()))
		}
	case *types.Map:
		return compose("map[%s]%s", l.spell(t.Key()), l.spell(t.Elem()))
	case *types.Struct:
		return l.spellStruct(t, nil)
	}
	return ""
}

// compose fills in format, unless one of the parts could not be spelled.
func compose(format string, parts ...schema.GoCode) schema.GoCode {
	if slices.Contains(parts, "") {
		return ""
	}
	args := make([]any, len(parts))
	for i, part := range parts {
		args[i] = part
	}
	return schema.GoCode(fmt.Sprintf(format, args...))
}

func (l *loader) spellInstance(object types.Object, args *types.TypeList) schema.GoCode {
	code := l.spellName(object)
	for i := range args.Len() {
		code = compose([2]string{"%s[%s", "%s, %s"}[min(i, 1)], code, l.spell(args.At(i)))
	}
	if args.Len() > 0 {
		return compose("%s]", code)
	}
	return code
}

func (l *loader) spellName(object types.Object) schema.GoCode {
	home := object.Pkg()
	if home == nil || home == l.pkg {
		return schema.GoCode(object.Name())
	}
	// An internal package may be out of reach, unless the user's code imports it too.
	hidden := strings.Contains("/"+home.Path()+"/", "/internal/") && !slices.Contains(l.pkg.Imports(), home)
	if hidden || !object.Exported() {
		return ""
	}
	return schema.GoCode(schema.GoQualifier(home.Path()) + "." + object.Name())
}

// spellStruct spells t with its tags. If unspelled is not nil, it counts the field
// types that cannot be spelled, and type parameters stand in for them.
func (l *loader) spellStruct(t *types.Struct, unspelled *int) schema.GoCode {
	var code strings.Builder
	for i := range t.NumFields() {
		v := t.Field(i)
		field := l.spell(v.Type())
		switch {
		case !v.Exported() && v.Pkg() != l.pkg:
			return ""
		case v.Embedded():
			field = l.spellEmbedded(v.Type())
		case field == "" && unspelled != nil:
			field = schema.GoCode(fmt.Sprint(v.Name(), " _", *unspelled))
			*unspelled++
		default:
			field = compose(v.Name()+" %s", field)
		}
		if field == "" {
			return ""
		}
		fmt.Fprint(&code, "\n", field)
		if tag := t.Tag(i); strconv.CanBackquote(tag) && tag != "" {
			code.WriteString(" `" + tag + "`")
		} else if tag != "" {
			code.WriteString(" " + strconv.Quote(tag))
		}
	}
	if code.Len() == 0 {
		return "struct{}"
	}
	return schema.GoCode("struct {" + code.String() + "\n}")
}

// spellEmbedded keeps an alias, since that gives the field its name.
func (l *loader) spellEmbedded(t types.Type) schema.GoCode {
	switch t := t.(type) {
	case *types.Pointer:
		return compose("*%s", l.spellEmbedded(t.Elem()))
	case *types.Alias:
		return l.spellInstance(t.Obj(), t.TypeArgs())
	}
	return l.spell(t)
}

// restateType notes that generated code rests on what t is declared as.
func (l *loader) restateType(source *schema.GoSource, t *types.Named) {
	if file := l.fileAt(t.Obj().Pos()); file == nil || file.standard {
		return
	}
	source.Constraints = append(source.Constraints, l.fileAt(t.Obj().Pos()).constraints()...)
	d := schema.GoDeclaration{Type: l.spell(t), Underlying: l.spell(t.Underlying())}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		d.Underlying = l.spellStruct(fields, &d.Unspelled)
	}
	if d.Type != "" && d.Underlying != "" {
		source.Types = append(source.Types, d)
	}
}

// restateConstant notes that generated code rests on c's value.
func (l *loader) restateConstant(source *schema.GoSource, c *types.Const) {
	if name := l.spellName(c); name != "" {
		source.Constraints = append(source.Constraints, l.fileAt(c.Pos()).constraints()...)
		source.Constants = append(source.Constants, schema.GoConstant{Name: name, Value: c.Val().ExactString()})
	}
}
