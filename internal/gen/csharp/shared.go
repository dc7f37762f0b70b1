package csharp

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Several generated files can have one namespace, and use the same Go types. C# lets
// only one of them declare each type, but every file is written by a separate run of
// wiregen, in any order. So each file has the source of all its types, each between two
// marker lines, and every run settles which copies are compiled: the first of each, by
// the files' paths. The others are left out with #if false.

// The kinds of declaration.
const (
	kindStruct      = "struct"
	kindClass       = "class"
	kindNeededClass = "message or variant" // a class in every file, even if it is small and plain
	kindUnion       = "union"
	kindEnum        = "enum"
	kindMethods     = "methods of"
	kindProtocol    = "protocol"
	kindCodec       = "codec"
)

// declaration is one marked part of a generated file.
type declaration struct {
	kind, name string
	origin     string // the Go type
}

// opening matches the line that begins a declaration.
var opening = regexp.MustCompile(`^    #(?:region|if false //) ([a-z ]+): (\S+) (".*")\n`)

func (d declaration) label() string { return fmt.Sprintf("%s: %s %+q", d.kind, d.name, d.origin) }

func (g *generator) beginDeclaration(d declaration) {
	g.blank()
	g.line("#region %s", d.label())
}

func (g *generator) endDeclaration() { g.line("#endregion") }

// source is a generated file.
type source struct{ path, text string }

// rewrite returns s's text with each declaration replaced by what edit returns,
// and without the #error lines that settle has added.
func (s source) rewrite(edit func(d declaration, body string) string) string {
	var text, pending strings.Builder
	var d declaration
	for line := range strings.Lines(s.text) {
		if !strings.HasPrefix(line, "    #") {
			pending.WriteString(line)
			continue
		}
		if match := opening.FindStringSubmatch(line); match != nil {
			origin, _ := strconv.Unquote(match[3])
			d = declaration{match[1], match[2], origin}
			text.WriteString(pending.String())
		} else if strings.HasPrefix(line, "    #end") {
			text.WriteString(edit(d, pending.String()))
		}
		pending.Reset()
	}
	return text.String() + pending.String()
}

func declarationsIn(sources []source) (all []declaration) {
	for _, s := range sources {
		s.rewrite(func(d declaration, _ string) string {
			all = append(all, d)
			return ""
		})
	}
	return all
}

// settle leaves one copy of each declaration in sources, which share a namespace.
func settle(sources []source) error {
	const added = "a class that wiregen adds" // a protocol or a codec, which has no Go type to name
	type owner struct{ path, origin string }
	owners, isClass := map[string]owner{}, map[string]bool{}
	for _, d := range declarationsIn(sources) {
		isClass[d.name] = isClass[d.name] || d.kind == kindNeededClass
	}
	var clash error
	for i, s := range sources {
		sources[i].text = s.rewrite(func(d declaration, body string) string {
			key := d.name
			if d.kind == kindMethods {
				key += " methods"
			}
			first, taken := owners[key]
			if taken && first.origin != d.origin && clash == nil {
				clash = fmt.Errorf("%s and %s have one namespace, and %s is %s in the first but %s in the second; "+
					"give one of them another name with -rename, or another -namespace. If a file is outdated, delete it",
					first.path, s.path, d.name, cmp.Or(first.origin, added), cmp.Or(d.origin, added))
			}
			// This file's codecs were written for a struct, before another file needed a class.
			warning := ""
			if d.kind == kindStruct && isClass[d.name] {
				warning = "    #error " + d.name + " has become a message or a variant in another file; run go generate again\n"
			}
			if taken {
				return "    #if false // " + d.label() + "\n" + body + "    #endif\n" + warning
			}
			owners[key] = owner{s.path, d.origin}
			return "    #region " + d.label() + "\n" + body + "    #endregion\n" + warning
		})
	}
	return clash
}
