package typescript

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// reserved are the names that a module cannot give to both a type and a constant:
// keywords, predefined types, what compilers to CommonJS use, and our own export.
var reserved = strings.Fields(`
	break case catch class const continue debugger default delete do else enum export extends false finally for
	function if import in instanceof new null return super switch this throw true try typeof var void while with
	arguments await eval implements interface let package private protected public static yield
	any as bigint boolean infer intrinsic keyof never number object readonly string symbol undefined unique unknown
	__esModule exports globalThis module require
	protocol`)

// exportedNames maps the name of each type to the one that it is exported under. A
// reserved name gains an underscore.
func exportedNames(p *schema.Protocol) map[string]string {
	names := map[string]string{}
	for _, s := range p.Structs {
		names[s.Name] = s.Name
	}
	for _, u := range p.Unions {
		names[u.Name] = u.Name
	}
	for _, e := range p.Enums {
		names[e.Name] = e.Name
	}
	for _, name := range reserved {
		for names[name] != "" && (names[name] == name || names[names[name]] != "") {
			names[name] += "_"
		}
	}
	return names
}

// global spells a built-in such as Map, which a type of the protocol may hide.
func (g *generator) global(name string) string {
	if g.names[name] != "" {
		return "globalThis." + name
	}
	return name
}

// safeProperty returns the property for a field or a constant. Only __proto__ has
// to change, since assigning to it, or copying it, would set the object's prototype.
func safeProperty(name string, taken func(string) bool) string {
	if name != "__proto__" {
		return name
	}
	name += "_"
	for taken(name) {
		name += "_"
	}
	return name
}

func property(s *schema.Struct, f *schema.Field) string {
	return safeProperty(f.Name, func(name string) bool {
		return slices.ContainsFunc(s.AllFields(), func(other *schema.Field) bool { return other.Name == name })
	})
}

// identity is equal for types that can share their functions.
func identity(t *schema.Type) string {
	text, _ := json.Marshal(t) // a Type has only numbers, strings and other Types
	return string(text)
}
