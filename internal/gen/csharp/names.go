package csharp

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/gen"
	"github.com/gamewire/gamewire/internal/schema"
)

// The private members that generated code declares.
const (
	inlineName   = "inline"
	noInlineName = "noInline"
	heldName     = "heldMemory"
)

var (
	// A class cannot have a member with its own name, and Wire would hide the runtime.
	reservedTypes = []string{"Read", "Write", "ReadFrom", "WriteTo", "Wire"}
	// What a message declares beside its fields, and what every class inherits.
	reservedFields = append([]string{
		heldName, "Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString",
	}, reservedTypes...)

	// Every C# keyword, of today or to come, looks like this.
	maybeKeyword = regexp.MustCompile(`^(__)?[a-z]+$`)
	notInName    = regexp.MustCompile(`[^\pL\d_]`)
	dottedName   = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*$`)
)

func escape(name string) string { return maybeKeyword.ReplaceAllString(name, "@$0") }

// A nameSet holds the names that are taken in one scope. The value is the last
// number that numbered has tried after that name.
type nameSet map[string]int

func newNameSet(lists ...[]string) nameSet {
	s := nameSet{}
	for _, names := range lists {
		for _, name := range names {
			s[name] = 1
		}
	}
	return s
}

// numbered takes wanted, with a number after it if that is needed.
func (s nameSet) numbered(wanted string) string {
	name := wanted
	for s[name] > 0 {
		s[wanted]++
		name = fmt.Sprint(wanted, "_", s[wanted])
	}
	s[name] = 1
	return name
}

// underscored takes wanted, with as many underscores after it as are needed.
func (s nameSet) underscored(wanted string) string {
	for s[wanted] > 0 {
		wanted += "_"
	}
	s[wanted] = 1
	return escape(wanted)
}

// takeAll takes the user's names, which are all different, and returns them as C#
// identifiers. Only those that were already taken change.
func (s nameSet) takeAll(names []string) map[string]string {
	taken := map[string]string{}
	for _, name := range names {
		if s[name] == 0 {
			taken[name] = s.underscored(name)
		}
	}
	for _, name := range names {
		if taken[name] == "" {
			taken[name] = s.underscored(name)
		}
	}
	return taken
}

// typeName returns the C# name of a struct, a union or an enum.
func typeName(name string) string {
	for _, reserved := range reservedTypes {
		if strings.TrimRight(name, "_") == reserved {
			return name + "_"
		}
	}
	return escape(name)
}

// typeNames returns the names of the user's types.
func (g *generator) typeNames() (names []string) {
	for _, s := range g.protocol.Structs {
		names = append(names, typeName(s.Name))
	}
	for _, u := range g.protocol.Unions {
		names = append(names, typeName(u.Name))
	}
	for _, e := range g.protocol.Enums {
		names = append(names, typeName(e.Name))
	}
	return names
}

// nameCodec names the codec class, and keeps its members from hiding the user's types.
// taken has the names that neighbours declare.
func (g *generator) nameCodec(wanted string, taken map[string]string) {
	types := append(g.typeNames(), inlineName, noInlineName)
	g.inNamespace = newNameSet(types, slices.Collect(maps.Keys(taken)))
	g.codec = g.inNamespace.numbered(wanted)
	g.members = newNameSet(types, []string{g.codec})
	g.tableName = g.members.numbered("Tables")
}

// fileName joins the package's and the file's names, as in LobbyMessages.
func fileName(p *schema.Protocol, path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), ".cs")
	return gen.Title(p.Package) + gen.Title(notInName.ReplaceAllString(stem, ""))
}

// escapeNamespace checks a namespace that the user gave, and returns it as C#.
func escapeNamespace(namespace string) (string, error) {
	if !dottedName.MatchString(namespace) {
		return "", fmt.Errorf("%q is no C# namespace; write one such as Game.Net", namespace)
	}
	if namespace == "Wire" || namespace == "Wire.Runtime" {
		return "", fmt.Errorf("the namespace %s is the runtime's; write another, such as Game.Wire", namespace)
	}
	parts := strings.Split(namespace, ".")
	for i := range parts {
		parts[i] = escape(parts[i])
	}
	return strings.Join(parts, "."), nil
}

// describe returns the part of a method's name that says what t is, as in ListOfEntity.
func describe(t *schema.Type) string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Elem != nil:
		return gen.Title(string(t.Kind)) + "Of" + describe(t.Elem)
	}
	return gen.Title(string(t.Kind))
}

// identity is the same for two types only if one codec serves both.
func identity(t *schema.Type) string {
	if t == nil {
		return ""
	}
	return fmt.Sprintln(t.Kind, t.Name, t.Encoding, t.Step, t.Count, t.Length, t.Max) + "(" + identity(t.Key) + ")" + identity(t.Elem)
}
