package main

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A refusal says which line stops the generator, and how to mend it.
type refusal string

func (r refusal) Error() string { return string(r) }

// errInvalid stands for the type checker's complaint until refuse looks it up.
var errInvalid = errors.New("its type does not compile")

// where returns the file and line of pos.
func (s *source) where(pos token.Pos) string {
	at := s.fset.Position(pos)
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}

// refuse places err at pos, unless a field further in has already been blamed.
func (s *source) refuse(pos token.Pos, subject string, err error) error {
	if inner := refusal(""); errors.As(err, &inner) {
		return inner
	}
	if errors.Is(err, errInvalid) && len(s.complaints) > 0 {
		err = fmt.Errorf("%w; mend that first (%s)", err, s.complaint(pos))
	}
	return refusal(fmt.Sprintf("%s: %s: %v", s.where(pos), subject, err))
}

// complaint returns what the type checker said of the line at pos, or else the
// first thing that it said.
func (s *source) complaint(pos token.Pos) string {
	c := s.complaints[max(0, slices.IndexFunc(s.complaints, func(c types.Error) bool { return s.where(c.Pos) == s.where(pos) }))]
	for _, word := range strings.Fields(c.Msg) {
		if why := s.ambiguous[word]; why != "" {
			return why
		}
	}
	return s.where(c.Pos) + ": " + c.Msg
}
