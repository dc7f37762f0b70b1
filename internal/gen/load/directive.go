package load

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// directive is a comment such as //wire:message 3 1.
type directive struct {
	pos  token.Pos
	verb string
	args []string
	// unreliable says that it ends in that word, which is not among args.
	unreliable bool
}

var (
	usages = map[string]string{
		"message": "//wire:message CLASS FLAG", "call": "//wire:call CLASS FLAG ReplyType",
		"snapshot": "//wire:snapshot CLASS FLAG", "union": "//wire:union 1=Weapon 2=Potion",
	}
	// nearDirective also matches what is likely meant as one, and would silently be a comment.
	nearDirective = regexp.MustCompile(`^//wire:|(?i)^/[/*]\s*(game)?wire(gen)?\s*:\s*(((message|snapshot|call\s+\S+)\s+\S+\s+\S+|(message|snapshot|call)\s+\d+(\s+\S+)?)\s*(//|\*/|$)|union\s+\d)`)
	// nearInclude and nearWas do the same for //wire:include and //wire:was.
	nearInclude = regexp.MustCompile(`^//wire:include\b|(?i)^//\s*wire\s*:\s*include\s*$`)
	nearWas     = regexp.MustCompile(`^//wire:was\b|(?i)^/[/*]\s*(game)?wire(gen)?\s*:\s*was[\s=]+[\pL\d_.]+(\s*,\s*[\pL\d_.]+)*\s*(//|\*/|$)`)
)

// directivesAt returns the directives in the comment of what is named at pos, whatever their verbs.
func (p *Package) directivesAt(pos token.Pos) (all []directive) {
	group := p.commentAt(pos)
	if group == nil {
		return nil
	}
	for _, comment := range group.List {
		if text, ok := strings.CutPrefix(comment.Text, "//wire:"); ok {
			text, _, _ = strings.Cut(text, "//")
			if words := strings.Fields(strings.ReplaceAll(text, ",", " ")); len(words) > 0 {
				all = append(all, newDirective(comment.Pos(), words))
			}
		}
	}
	return all
}

func newDirective(pos token.Pos, words []string) directive {
	d := directive{pos: pos, verb: words[0], args: words[1:]}
	if last := len(d.args) - 1; last > 0 && d.args[last] == "unreliable" {
		d.args = d.args[:last]
		d.unreliable = true
	}
	return d
}

// directivesOn returns those that make the type named at pos a message or a union.
func (p *Package) directivesOn(pos token.Pos) []directive {
	return slices.DeleteFunc(p.directivesAt(pos), func(d directive) bool { return usages[d.verb] == "" })
}

// IsDeclaredMessage reports whether the type with that name has a message's
// directive, or is the reply in one.
func (p *Package) IsDeclaredMessage(name string) bool {
	for _, object := range typesOf(p.pkg) {
		for _, d := range p.directivesOn(object.Pos()) {
			if d.verb != "union" && object.Name() == name || d.verb == "call" && slices.Contains(d.args, name) {
				return true
			}
		}
	}
	return false
}

// typesOf returns a package's types, in the order of their declarations.
func typesOf(pkg *types.Package) (all []*types.TypeName) {
	for _, name := range pkg.Scope().Names() {
		if object, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok {
			all = append(all, object)
		}
	}
	slices.SortFunc(all, func(a, b *types.TypeName) int { return int(a.Pos() - b.Pos()) })
	return all
}

// loadDirectives adds the messages that have a directive, and refuses every
// directive that has no effect.
func (l *loader) loadDirectives() {
	attached := l.checkWasDirectives()
	_, includes := l.includeDirectives()
	for _, comment := range includes {
		attached[comment.Pos()] = true
	}
	routes := map[[2]uint8]string{}
	for _, object := range l.protocolTypes() {
		for i, d := range l.directivesOn(object.Pos()) {
			attached[d.pos] = true
			var err error
			switch {
			case i > 0:
				err = errors.New("a type takes one directive; for a second route, declare another type, as in: type Other " + object.Name())
			case d.unreliable && d.verb != "message":
				err = errors.New(`only a //wire:message can be unreliable; remove the word, since a snapshot uses datagrams without it and a call must arrive`)
			case d.unreliable && l.message(object) != nil:
				l.message(object).Unreliable = true
				fallthrough
			case d.verb != "union":
				err = l.routedMessage(object, d, routes)
			case !types.IsInterface(object.Type()) || object.IsAlias():
				err = errors.New("a union is an interface type; put the directive above the interface that the variants implement")
			case object.Pkg() == l.pkg: // check it even if no message uses it yet
				_, err = l.typeOf(object.Type(), numbers{}, nil)
			}
			if err != nil {
				l.refuse(l.where(d.pos), object.Name(), err)
			}
		}
	}
	for _, file := range l.files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if err := strayDirective(comment.Text); err != nil && !attached[comment.Pos()] {
					l.refuse(l.where(comment.Pos()), fmt.Sprintf("%q", comment.Text), err)
				}
			}
		}
	}
}

// strayDirective returns the refusal of a comment that is no working directive, or nil
// if it is not meant as one.
func strayDirective(comment string) error {
	switch {
	case nearWas.MatchString(comment):
		return errors.New(`this has no effect; write //wire:was with no space in it, directly above a type or a constant that is declared once, as in ` +
			wasUsage + `; a field takes the tag wire:"was=OldName"`)
	case nearInclude.MatchString(comment):
		return errors.New("this has no effect; write //wire:include alone, with no space in it, above or beside the import of a package that has messages")
	case nearDirective.MatchString(comment):
		return errors.New("this has no effect; write //wire:message, //wire:call, //wire:snapshot, //wire:union or //wire:was with no space in it, directly above a type that is declared once")
	}
	return nil
}

// embeddedName returns the name of the type that an embedded field has, or nil.
func embeddedName(t types.Type) *types.TypeName {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}
