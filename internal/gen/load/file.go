package load

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// sourceFile has what the type checker does not keep of a file: its comments, its
// constants' expressions and its build constraints. All are found on first use, since most imported files
// are never asked.
type sourceFile struct {
	standard    bool // it is in the standard library
	comments    func() map[token.Pos]*ast.CommentGroup
	values      func() map[token.Pos]ast.Expr
	constraints func() []string
}

func (p *Package) remember(file *ast.File, standard bool) {
	handle := p.fset.File(file.FileStart)
	p.parsed[handle] = &sourceFile{
		standard:    standard,
		comments:    sync.OnceValue(func() map[token.Pos]*ast.CommentGroup { return commentsOf(file) }),
		values:      sync.OnceValue(func() map[token.Pos]ast.Expr { return valuesOf(file) }),
		constraints: sync.OnceValue(func() []string { return constraintsOf(file, handle.Name()) }),
	}
}

func (p *Package) fileAt(pos token.Pos) *sourceFile { return p.parsed[p.fset.File(pos)] }

// commentAt returns the comment of the type, field or constant named at pos, or nil.
func (p *Package) commentAt(pos token.Pos) *ast.CommentGroup {
	if !pos.IsValid() {
		return nil
	}
	return p.fileAt(pos).comments()[pos]
}

// docAt returns that comment's text. The standard library's is left out, as it
// changes with the Go release.
func (p *Package) docAt(pos token.Pos) string {
	if !pos.IsValid() || p.fileAt(pos).standard {
		return ""
	}
	return strings.TrimSpace(p.commentAt(pos).Text())
}

// commentsOf returns the comment above or else beside each name in file.
func commentsOf(file *ast.File) map[token.Pos]*ast.CommentGroup {
	comments := map[token.Pos]*ast.CommentGroup{}
	var shared *ast.CommentGroup // of a declaration with only one spec
	note := func(comment *ast.CommentGroup, names ...*ast.Ident) {
		for _, name := range names {
			comments[name.Pos()] = comment
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return false
		case *ast.GenDecl:
			shared = nil
			if len(node.Specs) == 1 {
				shared = node.Doc
			}
		case *ast.TypeSpec:
			note(cmp.Or(node.Doc, shared, node.Comment), node.Name)
		case *ast.ValueSpec:
			note(cmp.Or(node.Doc, shared, node.Comment), node.Names...)
		case *ast.Field:
			note(cmp.Or(node.Doc, node.Comment), node.Names...)
		}
		return true
	})
	return comments
}

// valuesOf returns the expression of each package-level constant that has its own.
func valuesOf(file *ast.File) map[token.Pos]ast.Expr {
	values := map[token.Pos]ast.Expr{}
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			for i := range min(len(spec.Names), len(spec.Values)) {
				values[spec.Names[i].Pos()] = spec.Values[i]
			}
		}
	}
	return values
}

// constraintsOf returns the go:build expressions under which file is compiled.
func constraintsOf(file *ast.File, path string) []string {
	all := nameConstraints(path)
	if written := writtenConstraint(file); written != "" {
		all = append(all, written)
	}
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		all = append(all, "cgo")
	}
	return all
}

func writtenConstraint(file *ast.File) string {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				if expr, err := constraint.Parse(comment.Text); err == nil {
					return expr.String()
				}
			}
		}
	}
	return ""
}

func isIgnored(file *ast.File) bool { return writtenConstraint(file) == "ignore" }

// nameConstraints returns the tags that a name such as x_linux_arm64.go implies.
// Only go/build knows which words are systems, so it is asked about each in turn.
func nameConstraints(path string) (tags []string) {
	name := filepath.Base(path)
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(stem, "_")
	for _, word := range words {
		without := build.Context{
			BuildTags: slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == word }),
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if match, _ := without.MatchFile("", name); !match {
			tags = append(tags, word)
		}
	}
	return tags
}
