//go:build interop

package main

import "testing"

// Speed is not tested here: only that every contender runs and gives its input back.
func TestCSharpContendersAgree(t *testing.T) {
	csharpWarmUp = 0
	for _, s := range csharpSuites() {
		result, err := s.measure(1, 0)
		if err != nil {
			t.Fatal(err)
		}
		for column, in := range s.inputs {
			for _, r := range s.ratios {
				for _, name := range append([]string{r.ours}, r.against...) {
					if !result.scores[column][name].hasGarbage {
						t.Errorf("%s, %s: %s did not run", s.name, in.label, name)
					}
				}
			}
		}
	}
}
