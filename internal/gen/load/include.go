package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// Methods must be declared in their type's package, so each package of a protocol runs wiregen
// for itself. One of them includes the others. Its wire.json, clients and fingerprint cover them
// all, and it lists their own fingerprints, by which a connection knows their types.

// included is a package whose messages are a part of this one's protocol.
type included struct {
	pkg         *types.Package
	fingerprint string // that it has as a protocol of its own
}

// includeDirectives returns the import path that each //wire:include stands above or beside.
func (p *Package) includeDirectives() (paths []string, comments []*ast.Comment) {
	note := func(spec *ast.ImportSpec, groups ...*ast.CommentGroup) {
		for _, group := range slices.DeleteFunc(groups, func(g *ast.CommentGroup) bool { return g == nil }) {
			for _, comment := range group.List {
				if strings.TrimSpace(comment.Text) == "//wire:include" {
					path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
					paths = append(paths, path)
					comments = append(comments, comment)
				}
			}
		}
	}
	for _, file := range p.files {
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range group.Specs {
				if spec, ok := spec.(*ast.ImportSpec); ok {
					note(spec, group.Doc, spec.Doc, spec.Comment)
				}
			}
		}
	}
	return paths, comments
}

// include finds the packages that p includes, and those that they do.
func (p *Package) include(imports *importer, chain []string) error {
	paths, comments := p.includeDirectives()
	for i, path := range paths {
		if err := p.includePath(imports, path, chain); err != nil {
			return fmt.Errorf("%s: cannot include %s: %w", p.where(comments[i].Pos()), path, err)
		}
	}
	return nil
}

func (p *Package) includePath(imports *importer, path string, chain []string) error {
	if slices.Contains(chain, path) {
		return errors.New("the packages import each other")
	}
	pkg, err := imports.Import(path)
	if err != nil {
		return err
	}
	part, err := open(imports.listings[path].Dir, pkg.Name(), "", append(slices.Clip(chain), path))
	if err != nil {
		return err
	}
	protocol, err := part.Protocol(Request{})
	if err != nil {
		return err
	}
	if len(protocol.Messages) == 0 {
		return errors.New("it has no message; a package of types that messages use needs no //wire:include")
	}
	for _, other := range append(part.included, included{pkg, protocol.Fingerprint()}) {
		other.pkg, err = imports.Import(other.pkg.Path()) // part has read its imports for itself
		if err != nil {
			return err
		}
		if !slices.Contains(p.included, other) {
			p.included = append(p.included, other)
		}
	}
	return nil
}

// protocolTypes returns the types of the package, and of those that it includes.
func (p *Package) protocolTypes() []*types.TypeName {
	all := typesOf(p.pkg)
	for _, part := range p.included {
		all = append(all, typesOf(part.pkg)...)
	}
	return all
}

// checkSameNames refuses messages of several packages that have one name.
func (l *loader) checkSameNames() (err error) {
	first := map[string]*types.TypeName{}
	for _, object := range append([]*types.TypeName{l.noReply}, l.protocolTypes()...) {
		if l.messages[object] == nil {
			continue
		}
		if other := first[object.Name()]; other != nil {
			err = errors.Join(err, fmt.Errorf("%s: %s: the protocol also has %s, and versions and clients know a message or a reply by its name alone; rename this one",
				l.where(object.Pos()), object.Name(), shortName(other.Type())))
		}
		first[object.Name()] = object
	}
	return err
}
