package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// refusal says which line stops the generator, and how to fix it.
type refusal struct{ position, text string }

// errInvalid stands for the type checker's complaint, which explain looks up.
var errInvalid = errors.New("its type does not compile")

// refuse notes a fault. Loading goes on, so that one run shows them all.
func (l *loader) refuse(position, subject string, err error) {
	for _, fault := range split(err) {
		l.refusals = append(l.refusals, refusal{position, fmt.Sprintf("%s: %v", subject, fault)})
	}
}

// note points out something that is allowed, and probably not what the user wants.
func (l *loader) note(position, subject, format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf("%s: %s: %s", position, subject, fmt.Sprintf(format, args...)))
}

// split undoes errors.Join.
func split(err error) (faults []error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	for _, inner := range joined.Unwrap() {
		faults = append(faults, split(inner)...)
	}
	return faults
}

// refused returns every refusal, a line each in the order of the source, or nil.
func (l *loader) refused() error {
	place := func(r refusal) (string, int) {
		colon := strings.LastIndex(r.position, ":")
		line, _ := strconv.Atoi(r.position[colon+1:]) // a run by hand has no line
		return r.position[:colon+1], line
	}
	slices.SortFunc(l.refusals, func(a, b refusal) int {
		fileA, lineA := place(a)
		fileB, lineB := place(b)
		return cmp.Or(cmp.Compare(fileA, fileB), cmp.Compare(lineA, lineB), cmp.Compare(a.text, b.text))
	})
	var all []error
	for _, r := range slices.Compact(l.refusals) {
		all = append(all, fmt.Errorf("%s: %s", r.position, r.text))
	}
	return errors.Join(all...)
}

// explain adds to errInvalid what the type checker said of the line at pos.
func (p *Package) explain(err error, pos token.Pos) error {
	if err != errInvalid {
		return err
	}
	i := slices.IndexFunc(p.complaints, func(c types.Error) bool { return p.where(c.Pos) == p.where(pos) })
	if i < 0 && slices.Contains(p.fileAt(pos).constraints(), "cgo") {
		return errors.New("a C type differs between systems; use a Go type such as int32")
	}
	if i < 0 { // the fault is in another declaration, most likely the package's first bad one
		i = slices.IndexFunc(p.complaints, func(c types.Error) bool {
			return !c.Soft && filepath.Dir(p.where(c.Pos)) == filepath.Dir(p.where(pos))
		})
	}
	if i < 0 {
		return err
	}
	c := p.complaints[i]
	why := p.where(c.Pos) + ": " + c.Msg
	for _, word := range strings.Fields(c.Msg) {
		why = cmp.Or(p.ambiguous[word], why)
	}
	return fmt.Errorf("%v; fix that first (%s)", err, why)
}
