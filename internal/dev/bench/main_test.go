package main

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

// Speed is not tested here: only that every contender runs and does the same work.
func TestContendersAgree(t *testing.T) {
	for _, s := range suites() {
		t.Run(s.name, func(t *testing.T) {
			result, err := s.measure(1, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, x := range s.ratios {
				if v := result.speedup(x, 0); v == 0 || math.IsInf(v, 0) || math.IsNaN(v) {
					t.Errorf("ratio %v names a contender that did not run", x)
				}
			}
			var table bytes.Buffer
			result.print(&table)
			if !strings.Contains(table.String(), result.names[0]) {
				t.Errorf("the table lacks its first row:\n%s", &table)
			}
		})
	}
}

func TestDisagreementIsReported(t *testing.T) {
	r := race{ops: 1, contenders: []contender{timed("a", func() int { return 1 }), timed("b", func() int { return 2 })}}
	if _, err := r.measure(1, 0); err == nil {
		t.Error("different checksums passed")
	}
}
