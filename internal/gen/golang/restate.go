package golang

import (
	"fmt"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// restate prints the declarations that the file rests on, in a form that stops
// compiling when one of them changes. Otherwise a new field would silently go
// unsent until someone remembered to generate. It returns the build constraints
// of those declarations.
func (f *file) restate(p *schema.Protocol) (constraints []string) {
	var sources []schema.GoSource
	for _, s := range p.Structs {
		sources = append(sources, s.Source)
	}
	for _, e := range p.Enums {
		sources = append(sources, e.Source)
	}
	for _, m := range p.Messages {
		sources = append(sources, m.Go)
	}

	f.line("\n// The rest restates the declarations that this file was made from. If it does not")
	f.line("// compile, one of them has changed: run go generate.")
	var checks []string
	done := map[schema.GoCode]bool{}
	for _, source := range sources {
		constraints = append(constraints, source.Constraints...)
		for _, d := range source.Types {
			if !done[d.Type] {
				done[d.Type], checks = true, append(checks, f.restateType(d, len(done)))
			}
		}
		for _, c := range source.Constants {
			if !done[c.Name] {
				done[c.Name], checks = true, append(checks, f.restateConstant(c))
			}
		}
	}
	f.line("\nfunc _() {\n%s\n}", strings.Join(checks, "\n"))
	return constraints
}

// restateConstant returns a statement that compiles only while c has its value. Any other
// gives a string's map one key twice, and makes an integer's index negative or too large.
func (f *file) restateConstant(c schema.GoConstant) string {
	if strings.HasPrefix(c.Value, `"`) {
		return fmt.Sprintf("_ = map[bool]bool{false: false, %s == %s: true}", f.code(c.Name), c.Value)
	}
	return fmt.Sprintf("_ = [1]struct{}{}[%s-(%s)]", f.code(c.Name), c.Value)
}

// restateType declares a function that takes only the type as it is now, and
// returns a call of it. A conversion would not do, since that ignores tags. The
// constraint has a name so that the compiler's message gives the fix.
func (f *file) restateType(d schema.GoDeclaration, number int) string {
	constraint, check := fmt.Sprint(f.Prefix, "Stale_RunGoGenerate", number), fmt.Sprint(f.Prefix, "Check", number)
	var names []string
	for i := range d.Unspelled {
		names = append(names, fmt.Sprint("_", i))
	}
	var inferred, parameters, arguments string
	if list := strings.Join(names, ", "); list != "" {
		inferred, parameters, arguments = list+" interface{}, ", "["+list+" interface{}]", "["+list+"]"
	}
	f.line("\ntype %s%s interface {\n~%s\n}", constraint, parameters, f.code(d.Underlying))
	f.line("\nfunc %s[%sT %s%s](*T) {}", check, inferred, constraint, arguments)
	return fmt.Sprintf("%s((*%s)(nil))", check, f.code(d.Type))
}
