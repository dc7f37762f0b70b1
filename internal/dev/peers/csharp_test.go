//go:build interop

package main

import (
	"cmp"
	"testing"
)

// Speed is not tested here: only that every contender runs and gives its input back.
func TestCSharpContendersAgree(t *testing.T) {
	csharpWarmUp = 0
	for _, s := range csharpSuites() {
		result, err := s.measure(1, 0)
		if err != nil {
			t.Fatal(err)
		}
		for column, in := range s.inputs {
			if ours := cmp.Or(result.scores[column]["gamewire"], result.scores[column]["Apply"]); len(result.scores[column]) != 3 || !ours.hasGarbage {
				t.Errorf("%s, %s: a contender did not run", s.name, in.label)
			}
		}
	}
}
