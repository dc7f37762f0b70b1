package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

func (r result) print(w io.Writer) {
	fmt.Fprintf(w, "\n### %s\n\n", r.title)
	row := func(name string, cell func(column int) string) {
		fmt.Fprintf(w, "| %s |", name)
		for column := range r.inputs {
			fmt.Fprintf(w, " %s |", cell(column))
		}
		fmt.Fprintln(w)
	}
	row("`-run "+r.name+"`", func(column int) string { return r.inputs[column].label })
	row("---", func(int) string { return "---:" })
	for _, name := range r.names {
		row(name, func(column int) string { return r.scores[column][name].String() })
	}
	for _, x := range r.ratios {
		row(fmt.Sprintf("**%s** against %s", x.ours, strings.Join(x.against, " or ")), func(column int) string {
			return fmt.Sprintf("**%.2fx**", r.speedup(x, column))
		})
	}
}

func (r result) speedup(x ratio, column int) float64 {
	best := math.Inf(1)
	for _, name := range x.against {
		best = min(best, r.scores[column][name].ns)
	}
	return best / r.scores[column][x.ours].ns
}

// String gives the time, and in brackets the garbage, or allocations worth noting.
func (s score) String() string {
	text := fmt.Sprintf("%.0f", s.ns)
	if s.ns < 100 {
		text = fmt.Sprintf("%.1f", s.ns)
	}
	if s.hasGarbage {
		text += fmt.Sprintf(" (%.0f B)", s.garbage)
	} else if s.allocs >= 0.05 {
		text += fmt.Sprintf(" (%.1f)", s.allocs)
	}
	return text
}
