package main

import (
	"errors"
	"fmt"
	"go/token"
	"strings"
)

// A refusal says which line stops the generator, and how to mend it.
type refusal struct {
	at      token.Position
	subject string
	reason  error
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%s:%d: %s: %v", r.at.Filename, r.at.Line, r.subject, r.reason)
}

// errInvalid stands for the type checker's complaint until refuse looks it up.
var errInvalid = errors.New("its type does not compile")

// refuse places err at pos, unless a field further in has already been blamed.
func (s *source) refuse(pos token.Pos, subject string, err error) error {
	if inner := (*refusal)(nil); errors.As(err, &inner) {
		return inner
	}
	at := s.fset.Position(pos)
	if errors.Is(err, errInvalid) {
		err = fmt.Errorf("%w%s; mend that first", err, s.complaint(at))
	}
	return &refusal{at, subject, err}
}

// complaint returns what the type checker said of that line, or else of the
// first declaration that it could not follow.
func (s *source) complaint(at token.Position) string {
	var said string
	for _, c := range s.complaints {
		where := s.fset.Position(c.Pos)
		if here := where.Filename == at.Filename && where.Line == at.Line; here || said == "" {
			said = fmt.Sprintf(" (%s:%d: %s)", where.Filename, where.Line, c.Msg)
			for _, word := range strings.Fields(c.Msg) {
				if why := s.ambiguous[word]; why != "" {
					said = " (" + why + ")"
				}
			}
			if here {
				break
			}
		}
	}
	return said
}
