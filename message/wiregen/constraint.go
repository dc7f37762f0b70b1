package main

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// buildLine returns the go:build line under which all of those positions are
// compiled, or "" if they always are.
func (s *source) buildLine(positions []token.Pos) string {
	var all constraint.Expr
	var seen []string
	for _, file := range s.files {
		if !slices.ContainsFunc(positions, func(p token.Pos) bool { return file.FileStart <= p && p <= file.FileEnd }) {
			continue
		}
		for _, term := range append(writtenConstraints(file), nameConstraints(s.fset.File(file.Pos()).Name())...) {
			switch {
			case all == nil:
				all = term
			case !slices.Contains(seen, term.String()):
				all = &constraint.AndExpr{X: all, Y: term}
			}
			seen = append(seen, term.String())
		}
	}
	if all == nil {
		return ""
	}
	return "//go:build " + all.String()
}

func writtenConstraints(file *ast.File) []constraint.Expr {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				if expr, err := constraint.Parse(comment.Text); err == nil {
					return []constraint.Expr{expr}
				}
			}
		}
	}
	return nil
}

func isIgnored(file *ast.File) bool {
	written := writtenConstraints(file)
	return len(written) == 1 && written[0].String() == "ignore"
}

// nameConstraints returns the tags that a name such as x_linux_arm64.go implies.
// Only go/build knows which words are systems, so it is asked of each in turn.
func nameConstraints(path string) []constraint.Expr {
	name := filepath.Base(path)
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(stem, "_")
	var tags []constraint.Expr
	for _, word := range words {
		without := build.Context{
			BuildTags: slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == word }),
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if match, _ := without.MatchFile("", name); !match {
			tags = append(tags, &constraint.TagExpr{Tag: word})
		}
	}
	return tags
}
