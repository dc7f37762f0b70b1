//go:build interop

package main

import "testing"

// Speed is not tested here: only that every contender runs and gets the same values.
func TestTypeScriptContendersAgree(t *testing.T) {
	typescriptWarmUp = 0
	for _, s := range typescriptSuites() {
		result, err := s.measure(1, 0)
		if err != nil {
			t.Fatal(err)
		}
		for column, in := range s.inputs {
			if speedup := result.speedup(s.ratios[0], column); !(speedup > 0) {
				t.Errorf("%s, %s: a contender did not run", s.name, in.label)
			}
		}
	}
}
