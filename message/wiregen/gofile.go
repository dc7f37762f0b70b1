package main

import (
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"regexp"
)

const messagePath = "github.com/gamewire/gamewire/message"

// The Go writers put $ before each name that they take from outside a method,
// because the user's package may have given that name to something else.
var outsideName = regexp.MustCompile(`\$[a-z0-9]+`)

// goFile returns the Go methods of the schema's messages.
func goFile(s *schema, j job) ([]byte, error) {
	var p printer
	p.line("%s\n", header(j))
	p.line("%s\n", s.buildLine(s.declared))
	p.line("package %s\n", s.pkg.Name())
	p.line("import (\n%s\n%s\n)", s.importLine("message", messagePath), s.importLine("wire", messagePath+"/wiregen/wire"))
	for _, m := range s.messages {
		writeEncoder(&p, m)
		writeDecoder(&p, m)
	}
	var err error
	code := outsideName.ReplaceAllStringFunc(p.String(), func(marked string) string {
		name := marked[1:]
		if pos, taken := s.names[name]; taken && types.Universe.Lookup(name) != nil {
			err = s.refuse(pos, name, errors.New("this hides Go's own, which the generated code needs; rename it"))
		}
		return s.freeName(name)
	})
	if err != nil {
		return nil, err
	}
	return format.Source([]byte(code))
}

// freeName returns name, changed if the package has declared it.
func (s *source) freeName(name string) string {
	for s.names[name] != token.NoPos {
		name += "pkg"
	}
	return name
}

func (s *source) importLine(name, path string) string {
	if free := s.freeName(name); free != name {
		return fmt.Sprintf("%s %q", free, path)
	}
	return fmt.Sprintf("%q", path)
}
